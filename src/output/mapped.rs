//! Writing a large batch to a file on all threads at once, through mapped windows.

use std::fs::File;
use std::io;

use memmap2::MmapOptions;
use rayon::prelude::*;

use crate::memory::MIB;
use crate::os;

/// One huge page, which is all that a thread has mapped at a time.
const WINDOW: u64 = 2 * MIB as u64;
/// With fewer windows, the threads would mostly wait for each other.
const LEAST_WINDOWS: u64 = 4;

/// Appends `parts` to `file`. False, with nothing done, where a plain write is the better way.
pub fn write(file: &File, parts: &[&[u8]]) -> io::Result<bool> {
    let ends: Vec<u64> = parts
        .iter()
        .scan(0, |end, part| Some(*end + part.len() as u64).inspect(|it| *end = *it))
        .collect();
    let len = ends.last().copied().unwrap_or(0);
    if len < LEAST_WINDOWS * WINDOW || rayon::current_num_threads() == 1 {
        return Ok(false);
    }
    let Some((file, start)) = os::claim_for_mapping(file, len)? else { return Ok(false) };
    (start / WINDOW..(start + len).div_ceil(WINDOW)).into_par_iter().try_for_each(|window| {
        let (from, to) = ((window * WINDOW).max(start), ((window + 1) * WINDOW).min(start + len));
        // SAFETY: the range was just claimed, and no other thread maps this window of it. The caller
        // opted in through `Options::map_files`, which asks that nothing else change the file.
        let mut map =
            unsafe { MmapOptions::new().offset(from).len((to - from) as usize).map_mut(&file)? };
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        copy_from(parts, &ends, from - start, &mut map);
        io::Result::Ok(())
    })?;
    Ok(true)
}

/// Fills `target` from `offset` bytes into `parts`, which end at `ends`.
fn copy_from(parts: &[&[u8]], ends: &[u64], mut offset: u64, mut target: &mut [u8]) {
    let mut index = ends.partition_point(|&end| end <= offset);
    while !target.is_empty() {
        let rest = &parts[index][parts[index].len() - (ends[index] - offset) as usize..];
        let (filled, unfilled) = target.split_at_mut(rest.len().min(target.len()));
        filled.copy_from_slice(&rest[..filled.len()]);
        (offset, target, index) = (ends[index], unfilled, index + 1);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn it_leaves_the_file_as_a_plain_write_would() {
        let mut rng = fastrand::Rng::with_seed(11);
        let parts: Vec<Vec<u8>> =
            (0..40).map(|n| vec![n; rng.usize(..MIB) * usize::from(n % 7 > 0)]).collect();
        let slices: Vec<_> = parts.iter().map(Vec::as_slice).collect();
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"before").unwrap();
        if !crate::parallel::pool(3).unwrap().install(|| write(file.as_file(), &slices)).unwrap() {
            file.write_all(&parts.concat()).unwrap();
        }
        file.write_all(b"after").unwrap();
        assert!(
            std::fs::read(&file).unwrap() == [b"before", &parts.concat()[..], b"after"].concat()
        );
    }
}
