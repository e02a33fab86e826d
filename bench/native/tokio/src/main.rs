//! Usage: bench-tokio <workload> <size> <threads>

use std::{env, fs, time::Instant};
use tokio::{runtime::Builder, sync::mpsc, task::JoinHandle};

const FAN_OUT: u64 = 10;
const CAPACITY: usize = 1024;

// Returning the handle lets these recurse without boxing their futures.
fn fib(n: u64) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if n < 2 {
            return n;
        }
        let (a, b) = (fib(n - 1), fib(n - 2));
        a.await.unwrap() + b.await.unwrap()
    })
}

fn skynet(size: u64, first: u64) -> JoinHandle<u64> {
    tokio::spawn(async move {
        if size == 1 {
            return first;
        }
        let share = size / FAN_OUT;
        let children: Vec<_> = (0..FAN_OUT)
            .map(|child| skynet(share, first + child * share))
            .collect();
        let mut sum = 0;
        for child in children {
            sum += child.await.unwrap();
        }
        sum
    })
}

fn channel(count: u64) -> JoinHandle<u64> {
    let (sender, mut receiver) = mpsc::channel(CAPACITY);
    tokio::spawn(async move {
        for value in 0..count {
            sender.send(value).await.unwrap();
        }
    });
    tokio::spawn(async move {
        let mut sum = 0;
        while let Some(value) = receiver.recv().await {
            sum += value;
        }
        sum
    })
}

async fn run(workload: &str, size: u64) -> u64 {
    let root = match workload {
        "fib" => fib(size),
        "skynet" => skynet(size, 0),
        "channel" => channel(size),
        _ => panic!("unknown workload {workload}"),
    };
    root.await.unwrap()
}

fn peak_kilobytes() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    rest.split_whitespace().next().map(String::from)
}

fn main() {
    let args: Vec<String> = env::args().collect();
    let (workload, size) = (&args[1], args[2].parse().unwrap());
    let runtime = Builder::new_multi_thread()
        .worker_threads(args[3].parse().unwrap())
        .build()
        .unwrap();
    runtime.block_on(run(workload, size));
    let start = Instant::now();
    let answer = runtime.block_on(run(workload, size));
    let ms = start.elapsed().as_secs_f64() * 1000.0;
    println!("{answer} {ms} {}", peak_kilobytes().unwrap_or_default());
}
