//! The dotted paths that a line has, for messages.

use super::plain::{MAX_STEPS, PlainWalker, Unreadable};
use super::strings::string_value;
use super::walker::Walker;

/// More than a message shows, so that the nearest to a misspelt path is likely among them.
const MAX_PATHS: usize = 1000;
/// A longer path is cut here.
const MAX_PATH_LEN: usize = 200;

/// The first paths of `line`, in alphabetical order. A line that is not JSON has none.
pub fn paths(line: &[u8]) -> Vec<String> {
    let mut paths = Vec::new();
    if collect(&mut PlainWalker::new(line), line, b"", 1, &mut paths).is_err() {
        return Vec::new();
    }
    paths.sort();
    paths.dedup();
    paths
}

/// Walks one object, or stops once there are enough paths.
fn collect(
    walker: &mut PlainWalker,
    line: &[u8],
    prefix: &[u8],
    depth: usize,
    paths: &mut Vec<String>,
) -> Result<(), Unreadable> {
    let mut next = walker.first_name()?;
    while let Some(name) = next {
        // An escape takes six bytes at most for each that it stands for.
        let written = &line[name.span];
        let mut path = prefix.to_vec();
        path.extend(&*string_value(&written[..written.len().min(6 * MAX_PATH_LEN)]));
        path.truncate(MAX_PATH_LEN);

        let count = paths.len();
        if line[walker.value_start()?] == b'{' && depth < MAX_STEPS {
            collect(walker, line, &[&path[..], b"."].concat(), depth + 1, paths)?;
        } else {
            walker.skip_value()?;
        }
        if paths.len() == count {
            paths.push(String::from_utf8_lossy(&path).into_owned());
        }
        if paths.len() == MAX_PATHS {
            break;
        }
        next = walker.next_name()?;
    }
    Ok(())
}
