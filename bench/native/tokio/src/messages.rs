//! The channel workload, and four shaped like Tokio's own scheduler benchmarks.

use std::sync::{
    atomic::{AtomicU64, Ordering},
    Arc,
};
use tokio::{
    sync::{mpsc, oneshot, Notify},
    task::{yield_now, JoinHandle},
};

const CAPACITY: usize = 1024;
const YIELDS: u64 = 1000;

pub fn channel(count: u64) -> JoinHandle<u64> {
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

/// Adds up what detached tasks report, and wakes its waiter once, which is cheaper than joining each.
struct Tally {
    sum: AtomicU64,
    left: AtomicU64,
    done: Notify,
}

impl Tally {
    async fn of(count: u64, start: impl FnOnce(Arc<Tally>)) -> u64 {
        let tally = Arc::new(Tally {
            sum: AtomicU64::new(0),
            left: AtomicU64::new(count),
            done: Notify::new(),
        });
        start(tally.clone());
        tally.done.notified().await;
        tally.sum.load(Ordering::Relaxed)
    }

    fn report(&self, value: u64) {
        self.sum.fetch_add(value, Ordering::Relaxed);
        if self.left.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.done.notify_one();
        }
    }
}

fn spawn_each<Task>(count: u64, tally: Arc<Tally>, task: fn(u64) -> Task)
where
    Task: std::future::Future<Output = u64> + Send + 'static,
{
    for index in 0..count {
        let tally = tally.clone();
        tokio::spawn(async move { tally.report(task(index).await) });
    }
}

pub async fn spawn_many(count: u64) -> u64 {
    Tally::of(count, |tally| spawn_each(count, tally, std::future::ready)).await
}

pub async fn ping_pong(pairs: u64) -> u64 {
    Tally::of(pairs, |tally| {
        tokio::spawn(async move { spawn_each(pairs, tally, ping) });
    })
    .await
}

async fn ping(value: u64) -> u64 {
    let (send_there, there) = oneshot::channel();
    let (send_back, back) = oneshot::channel();
    tokio::spawn(async move { send_back.send(there.await.unwrap()).unwrap() });
    send_there.send(value).unwrap();
    back.await.unwrap()
}

pub async fn yield_many(tasks: u64) -> u64 {
    Tally::of(tasks, |tally| spawn_each(tasks, tally, yielder)).await
}

async fn yielder(_index: u64) -> u64 {
    let mut yields = 0;
    while yields < YIELDS {
        yield_now().await;
        yields += 1;
    }
    yields
}

pub async fn chained_spawn(length: u64) -> u64 {
    Tally::of(1, |tally| link(length, 0, tally)).await
}

fn link(left: u64, made: u64, tally: Arc<Tally>) {
    tokio::spawn(async move {
        match left {
            0 => tally.report(made),
            _ => link(left - 1, made + 1, tally),
        }
    });
}
