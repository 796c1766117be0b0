//! The `columnar` crate summing its own containers, by `get` and by its iterator.
//! Arguments: the workload, the byte width, the access method, the row count, and the expected sum.

use columnar::lookback::{Lookbacks, Repeats};
use columnar::{Borrow, Index, Len, Options, Push, Results};
use lanepack_peers::{Task, parse_usize, serve_requests};
use std::hint::black_box;

/// Fills a container with `$row(i)`, and sums `$value` of each row.
macro_rules! task {
    ($container:ty, $row:expr, $value:expr, $access_method:expr, $rows:expr, $sum:expr) => {{
        let mut container = <$container>::default();
        for i in 0..$rows {
            container.push(&$row(i as _));
        }
        let by_get = $access_method == "get";
        let sum = move || -> u64 {
            let rows = black_box(&container).borrow();
            if by_get {
                (0..rows.len()).map(|i| rows.get(i)).map($value).sum()
            } else {
                rows.into_index_iter().map($value).sum()
            }
        };
        assert_eq!(sum(), $sum as u64, "the crate returned an incorrect sum");
        Task { byte_length: 0, run: Box::new(move || _ = black_box(sum())) }
    }};
}

macro_rules! workloads {
    ($integer:ty, $name:expr, $($rest:expr),*) => {
        match $name {
            "repeats" => task!(Repeats<Vec<$integer>>, |i: $integer| i / 100, |value| *value as u64, $($rest),*),
            "lookbacks" => task!(Lookbacks<Vec<$integer>>, |i: $integer| i % 17, |value| *value as u64, $($rest),*),
            "struct" | "tuple" => task!(
                (Repeats<Vec<$integer>>, Vec<$integer>),
                |i: $integer| (i / 1000, i),
                |(key, value)| *key as u64 + *value as u64,
                $($rest),*
            ),
            "options" => task!(
                Options<Vec<$integer>>,
                |i: $integer| (i % 3 != 0).then_some(i),
                |value| value.map_or(0, |some| *some as u64),
                $($rest),*
            ),
            "results" => task!(
                Results<Vec<$integer>, Vec<$integer>>,
                |i: $integer| if i % 5 == 0 { Err(i) } else { Ok(i) },
                |(Ok(value) | Err(value))| *value as u64,
                $($rest),*
            ),
            other => panic!("unknown workload: {other}"),
        }
    };
}

fn main() {
    serve_requests(|arguments| match *arguments {
        [name, "4", access_method, rows, sum] => {
            workloads!(u32, name, access_method, parse_usize(rows), parse_usize(sum))
        }
        [name, "8", access_method, rows, sum] => {
            workloads!(u64, name, access_method, parse_usize(rows), parse_usize(sum))
        }
        _ => panic!("unknown arguments: {arguments:?}"),
    });
}
