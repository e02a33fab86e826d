//! Fork-join trees with a task for every node.

use sha1::{Digest, Sha1};
use tokio::task::JoinHandle;

const FAN_OUT: u64 = 10;

const T1_SEED: u32 = 19;
const T1_MEAN_CHILDREN: f64 = 4.0;
const T1_MAX_CHILDREN: u32 = 100;
const T3_SEED: u32 = 42;
const T3_CHANCE_OF_CHILDREN: f64 = 0.124875;
const T3_CHILDREN: u32 = 8;

async fn sum(children: Vec<JoinHandle<u64>>) -> u64 {
    let mut sum = 0;
    for child in children {
        sum += child.await.unwrap();
    }
    sum
}

// Returning the handle lets these recurse without boxing their futures.
pub fn fib(n: u64) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if n < 2 {
            return n;
        }
        let (a, b) = (fib(n - 1), fib(n - 2));
        a.await.unwrap() + b.await.unwrap()
    })
}

pub fn skynet(size: u64, first: u64) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if size == 1 {
            return first;
        }
        let share = size / FAN_OUT;
        let children = (0..FAN_OUT).map(|child| skynet(share, first + child * share));
        sum(children.collect()).await
    })
}

pub fn queens(n: u8, board: Vec<u8>) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if board.len() == usize::from(n) {
            return 1;
        }
        let children = (0..n)
            .filter(|&column| is_safe(&board, column))
            .map(|column| queens(n, [&board[..], &[column]].concat()));
        sum(children.collect()).await
    })
}

fn is_safe(board: &[u8], column: u8) -> bool {
    board.iter().enumerate().all(|(row, queen)| {
        let offset = usize::from(queen.abs_diff(column));
        offset != 0 && offset != board.len() - row
    })
}

type Node = [u8; 20];

fn hash(bytes: &[u8], last: u32) -> Node {
    let hasher = Sha1::new_with_prefix(bytes);
    hasher.chain_update(last.to_be_bytes()).finalize().into()
}

fn uniform(node: &Node) -> f64 {
    let last = u32::from_be_bytes(node[16..].try_into().unwrap());
    f64::from(last & 0x7fff_ffff) / 2f64.powi(31)
}

pub fn geometric_tree(depth: u64) -> JoinHandle<u64> {
    geometric(hash(&[0; 16], T1_SEED), depth)
}

fn geometric(node: Node, depth_left: u64) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if depth_left == 0 {
            return 1;
        }
        let log_of_more = (1.0 - 1.0 / (1.0 + T1_MEAN_CHILDREN)).ln();
        let count = T1_MAX_CHILDREN.min(((1.0 - uniform(&node)).ln() / log_of_more) as u32);
        let children = (0..count).map(|index| geometric(hash(&node, index), depth_left - 1));
        1 + sum(children.collect()).await
    })
}

pub fn binomial_tree(children: u32) -> JoinHandle<u64> {
    binomial(hash(&[0; 16], T3_SEED), children)
}

fn binomial(node: Node, count: u32) -> JoinHandle<u64> {
    tokio::spawn(async move {
        let children = (0..count).map(|index| {
            let child = hash(&node, index);
            let has_children = uniform(&child) < T3_CHANCE_OF_CHILDREN;
            binomial(child, if has_children { T3_CHILDREN } else { 0 })
        });
        1 + sum(children.collect()).await
    })
}
