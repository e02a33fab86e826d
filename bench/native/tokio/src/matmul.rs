//! Matrix multiplication by recursive quadrants.

use crate::{timed, Trial};
use std::{
    collections::hash_map::RandomState,
    hash::BuildHasher,
    slice::{from_raw_parts, from_raw_parts_mut},
};
use tokio::{runtime::Runtime, task::JoinHandle};

const LOOP_BELOW: usize = 32;
const VALUES: u64 = 100;

/// Square, `n` wide and in row order. The product of `a` and `b` is added to `c`.
#[derive(Clone, Copy)]
struct Matrices {
    n: usize,
    a: *const f64,
    b: *const f64,
    c: *mut f64,
}

// SAFETY: the matrices outlive the root task, and tasks that run at once write different quadrants of `c`.
unsafe impl Send for Matrices {}

fn multiply_by_loops(m: Matrices, size: usize, i: usize, j: usize, k: usize) {
    for row in i..i + size {
        // SAFETY: the blocks lie within the matrices, and this block of `c` is the caller's alone.
        unsafe {
            let sums = from_raw_parts_mut(m.c.add(row * m.n + j), size);
            for inner in k..k + size {
                let factor = *m.a.add(row * m.n + inner);
                let terms = from_raw_parts(m.b.add(inner * m.n + j), size);
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum += factor * term;
                }
            }
        }
    }
}

fn multiply(m: Matrices, size: usize, i: usize, j: usize, k: usize) -> JoinHandle<()> {
    tokio::spawn(async move {
        if size < LOOP_BELOW {
            return multiply_by_loops(m, size, i, j, k);
        }
        let half = size / 2;
        for inner in [k, k + half] {
            let corners = [(i, j), (i, j + half), (i + half, j), (i + half, j + half)];
            for child in corners.map(|(i, j)| multiply(m, half, i, j, inner)) {
                child.await.unwrap();
            }
        }
    })
}

/// Its answer is the number of cells that agree with a product by plain loops.
pub fn prepare(runtime: &Runtime, n: usize) -> Trial<'_> {
    let random = || -> Vec<f64> {
        let state = RandomState::new();
        let cell = |at| (state.hash_one(at) % VALUES) as f64;
        (0..n * n).map(cell).collect()
    };
    let (a, b) = (random(), random());
    let into = move |c: &mut [f64]| Matrices {
        n,
        a: a.as_ptr(),
        b: b.as_ptr(),
        c: c.as_mut_ptr(),
    };
    let (mut c, mut expected) = (vec![0.0; n * n], vec![0.0; n * n]);
    multiply_by_loops(into(&mut expected), n, 0, 0, 0);
    Box::new(move || {
        c.fill(0.0);
        let m = into(&mut c);
        let ((), elapsed) = timed(runtime, async { multiply(m, n, 0, 0, 0).await.unwrap() });
        let right = c.iter().zip(&expected).filter(|(got, want)| got == want);
        (right.count() as u64, elapsed)
    })
}
