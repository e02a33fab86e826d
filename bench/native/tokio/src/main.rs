//! Usage: bench-tokio <workload> <threads> <warm-up size> <warm-up runs> <warm-up ms> <size> <ms>

mod matmul;
mod messages;
mod trees;

use std::{
    env, fs,
    future::Future,
    time::{Duration, Instant},
};
use tokio::runtime::{Builder, Runtime};

/// Solves a problem once, and returns the answer and the time taken.
type Trial<'a> = Box<dyn FnMut() -> (u64, Duration) + 'a>;

fn timed<T>(runtime: &Runtime, work: impl Future<Output = T>) -> (T, Duration) {
    let start = Instant::now();
    (runtime.block_on(work), start.elapsed())
}

async fn solve(workload: &str, size: u64) -> u64 {
    let root = match workload {
        "fib" => trees::fib(size),
        "skynet" => trees::skynet(size, 0),
        "nqueens" => trees::queens(size as u8, Vec::new()),
        "uts-t1" => trees::geometric_tree(size),
        "uts-t3" => trees::binomial_tree(size as u32),
        "channel" => messages::channel(size),
        "spawn-many" => return messages::spawn_many(size).await,
        "ping-pong" => return messages::ping_pong(size).await,
        "yield-many" => return messages::yield_many(size).await,
        "chained-spawn" => return messages::chained_spawn(size).await,
        _ => panic!("unknown workload {workload}"),
    };
    root.await.unwrap()
}

fn repeat(
    runtime: &Runtime,
    workload: &str,
    size: u64,
    least_runs: usize,
    ms: u64,
) -> Vec<(u64, Duration)> {
    let mut trial: Trial = match workload {
        "matmul" => matmul::prepare(runtime, size as usize),
        _ => Box::new(|| timed(runtime, solve(workload, size))),
    };
    let end = Instant::now() + Duration::from_millis(ms);
    let mut solutions = Vec::new();
    while solutions.len() < least_runs || Instant::now() < end {
        solutions.push(trial());
    }
    solutions
}

fn peak_kilobytes() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    rest.split_whitespace().next().map(String::from)
}

fn main() {
    let args: Vec<String> = env::args().collect();
    let number = |at: usize| args[at].parse::<u64>().unwrap();
    let runtime = Builder::new_multi_thread()
        .worker_threads(number(2) as usize)
        .build()
        .unwrap();
    repeat(&runtime, &args[1], number(3), number(4) as usize, number(5));
    for (answer, elapsed) in repeat(&runtime, &args[1], number(6), 1, number(7)) {
        println!("{answer} {}", elapsed.as_secs_f64() * 1000.0);
    }
    println!("{}", peak_kilobytes().unwrap_or_default());
}
