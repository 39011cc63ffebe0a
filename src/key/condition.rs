//! What `--only` asks of one column.

use super::definition::Key;

/// What a record has to fulfil to be kept: see [`Order::condition`](crate::Order::condition).
///
/// | condition | keeps the records whose value |
/// |---|---|
/// | `level=error,warn`, `id=@ids.txt` | is listed |
/// | `status!=200,304` | is not listed |
/// | `ms>2000`, `took:duration>=1.5s`, `name:text<m` | compares so, by the column's type |
/// | `level>=warn` | is that level or a worse one |
///
/// The first operator counts, unless a backslash stands before it.
///
/// ```
/// let slow: tiersort::Condition = "ms>2000".parse()?;
/// assert!("ms".parse::<tiersort::Condition>().is_err());
/// # Ok::<(), tiersort::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) key: Key,
    pub(crate) test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// The key has the list.
    Listed,
    Unlisted,
    Compare(Comparison),
}

/// Which side of a value is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub value: String,
    pub keeps_greater: bool,
    pub keeps_equal: bool,
}

impl Condition {
    pub(crate) fn comparison(&self) -> Option<&Comparison> {
        if let Test::Compare(comparison) = &self.test { Some(comparison) } else { None }
    }
}
