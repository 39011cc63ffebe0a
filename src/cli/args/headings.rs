//! The groups in which help lists the flags.

pub const ORDER: &str = "Order";
pub const VALUES: &str = "Values";
pub const INPUT: &str = "Input";
pub const TITLES: &str = "Titles, comments and footers";
pub const OUTPUT: &str = "Output";
pub const ENGINES: &str = "Spark and other engines";
pub const BAD_INPUT: &str = "Bad input";
pub const RUNNING: &str = "Running";
