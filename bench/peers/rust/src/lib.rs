//! The peer's side of the line protocol that `bench/peers/process.ts` describes. Each peer is a file in `src/bin/`.

use std::io::stdin;
use std::time::Instant;

/// An operation whose result has been verified, ready to be timed.
pub struct Task {
    /// The size of the peer's encoded form.
    pub byte_length: usize,
    pub run: Box<dyn FnMut()>,
}

/// Handles requests until standard input closes. `prepare_task` panics if the peer's result is incorrect.
pub fn serve_requests(prepare_task: impl Fn(&[&str]) -> Task) {
    let mut tasks: Vec<Task> = Vec::new();
    for line in stdin().lines() {
        let line = line.expect("a request");
        match line.split('\t').collect::<Vec<_>>().as_slice() {
            ["prepare", arguments @ ..] => {
                let task = prepare_task(arguments);
                println!("{}\t{}", tasks.len(), task.byte_length);
                tasks.push(task);
            }
            ["time", id, call_count] => println!("{}", time_task(&mut tasks[parse_usize(id)], parse_usize(call_count))),
            _ => panic!("unknown request: {line}"),
        }
    }
}

pub fn parse_usize(text: &str) -> usize {
    text.parse().expect("an unsigned integer")
}

fn time_task(task: &mut Task, call_count: usize) -> f64 {
    let start = Instant::now();
    for _ in 0..call_count {
        (task.run)();
    }
    start.elapsed().as_secs_f64()
}
