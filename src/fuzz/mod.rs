//! The fuzz targets, one a file. Each takes any input, and panics if the library is wrong about it.
//!
//! The tests call them with seeded input, and the fuzzer with its own. No release build has them.

mod detection;
mod escapes;
mod keys;
mod logs;
mod numbers;
mod permutation;
mod scanners;
mod tasks;
mod times;
mod values;

pub use detection::detection;
pub use escapes::escapes;
pub use keys::keys;
pub use logs::logs;
pub use numbers::numbers;
pub use scanners::scanners;
pub use tasks::tasks;
pub use times::times;
pub use values::values;

use crate::Order;

fn order_by(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse().unwrap()))
}
