//! Decoding the next few files on other threads, where one stream cannot be shared out.
//!
//! Nothing that happens ahead shows before a file's turn. If anything goes wrong, the head start is
//! dropped, and the file is opened as usual: so every error comes from the usual path.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use super::decode::{self, Decoders, Filling};
use super::file::{FileReader, FileVersion};
use super::opener::{Meter, Opener};
use super::{Input, Kind, Reader};
use crate::error::path_name;
use crate::memory::{Budget, Buffer, MIB, Recycler, Reservation, Spare};
use crate::os::{self, Descriptor};

const MAX_FILES: u64 = 6;
/// Descriptors that are left to the rest of the job.
const OTHER_FILES: u64 = 20;
const MAX_SHARE: usize = 256 * MIB;

pub struct ReadAhead {
    opener: Opener,
    waiting: VecDeque<Candidate>,
    started: VecDeque<Started>,
    most_started: usize,
    /// The memory for one file's decoder and text.
    share: usize,
    blocks: Arc<Recycler>,
    _memory: Spare,
}

/// A regular file that is worth decoding ahead.
#[derive(Clone)]
struct Candidate {
    number: usize,
    path: PathBuf,
    version: FileVersion,
    decoder_memory: usize,
}

struct Started {
    file: Candidate,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<Option<HeadStart>>,
}

/// The start of a file's text, and the decoder for the rest.
struct HeadStart {
    layer: &'static str,
    text: VecDeque<Buffer>,
    rest: Reader<'static>,
    meter: Meter,
}

impl ReadAhead {
    /// For all but the first of `inputs`, or `None` where it would not help. Call it while the
    /// store is empty, since it takes all its memory at once.
    pub fn new(opener: &Opener, inputs: &[Input]) -> Option<Self> {
        let plan = opener.budget.plan;
        let descriptors = os::descriptor_limit().unwrap_or(u64::MAX).saturating_sub(OTHER_FILES);
        let most_files = descriptors.min(MAX_FILES) as usize;
        let most_started = plan.threads.min(inputs.len()).saturating_sub(1).min(most_files);
        // Under `ulimit -v` or `-d`, more threads could take address space that the job needs.
        if most_started == 0 || os::budget_ceiling() < u64::MAX {
            return None;
        }
        // The file whose turn it is still has its share.
        let share = (plan.budget / 32 / (most_started + 1)).min(MAX_SHARE);
        let waiting: VecDeque<_> = (inputs.iter().enumerate().skip(1))
            .filter_map(|(number, input)| Candidate::new(number, input, plan.chunk))
            .filter(|file| file.decoder_memory + plan.chunk <= share)
            .collect();
        if waiting.is_empty() {
            return None;
        }
        Some(Self {
            _memory: opener.budget.borrow_spare(share * waiting.len().min(most_started + 1))?,
            opener: opener.clone(),
            waiting,
            started: VecDeque::new(),
            most_started,
            share,
            blocks: Arc::new(Recycler::new(plan.chunk)),
        })
    }

    /// Gives `input` its head start, if it has one, and starts on later files. Call it for each
    /// input in turn, once the one before has been dropped.
    pub fn take_turn<'a>(&mut self, number: usize, input: Input<'a>) -> Input<'a> {
        let started = self.started.pop_front_if(|started| started.file.number == number);
        let resumed = started.and_then(|started| self.resume(started));
        while self.started.len() < self.most_started
            && let Some(file) = self.waiting.pop_front()
        {
            self.started.extend(self.start(file));
        }
        resumed.unwrap_or(input)
    }

    fn start(&self, file: Candidate) -> Option<Started> {
        let stop = Arc::new(AtomicBool::new(false));
        let block_count = (self.share - file.decoder_memory) / self.opener.budget.plan.chunk;
        let (opener, blocks) = (self.opener.clone(), self.blocks.clone());
        let (its_file, its_stop) = (file.clone(), stop.clone());
        let decode = move || its_file.decode(&opener, &blocks, block_count, &its_stop);
        Some(Started { file, stop, thread: thread::Builder::new().spawn(decode).ok()? })
    }

    fn resume(&self, Started { file, stop, thread }: Started) -> Option<Input<'static>> {
        stop.store(true, Relaxed);
        let head = thread.join().ok()?.filter(|_| file.is_unchanged())?;
        // The same reservation as the plain way makes, at the same point.
        let mut memory = self.opener.budget.reserve("the decoder");
        memory.grow_to(file.decoder_memory).ok()?;
        let (layer, blocks) = (head.layer, self.blocks.clone());
        let job_meter = self.opener.meter.clone();
        let reader = Resumed { head, taken: 0, blocks, job_meter, _memory: memory };
        Some(Input(Kind::Decoded { path: file.path, layer, reader: Box::new(Filling(reader)) }))
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        for started in &self.started {
            started.stop.store(true, Relaxed);
        }
        for started in self.started.drain(..) {
            // Nobody will read this file, so it does not matter how its thread ended.
            let _ = started.thread.join();
        }
    }
}

impl Candidate {
    fn new(number: usize, input: &Input, least_len: usize) -> Option<Self> {
        // On some systems, whoever opens /dev/fd/N shares its position.
        let path = input.as_path().filter(|path| Descriptor::behind(path).is_none())?;
        let metadata = input.metadata().filter(|metadata| metadata.len() > least_len as u64)?;
        let decoder_memory = decode::serial_decoder_memory(File::open(path).ok()?)?;
        Some(Self {
            number,
            path: path.into(),
            version: FileVersion::new(&metadata),
            decoder_memory,
        })
    }

    fn is_unchanged(&self) -> bool {
        self.path.metadata().is_ok_and(|now| FileVersion::new(&now) == self.version)
    }

    /// Decodes up to `block_count` blocks of the outermost layer. It never waits for the reader.
    fn decode(
        &self,
        opener: &Opener,
        blocks: &Recycler,
        block_count: usize,
        stop: &AtomicBool,
    ) -> Option<HeadStart> {
        let plan = opener.budget.plan;
        let file = self.is_unchanged().then(|| File::open(&self.path))?.ok()?;
        let meter = opener.meter.separate();
        let stored = meter.count(Box::new(FileReader::new(file)), &path_name(&self.path));
        // Until its turn the decoder lives on the share, so it reserves from a separate budget.
        let (mut rest, layer) =
            Decoders::new(&Budget::new(plan)).undo_layer(stored, opener.encoding).ok()?;
        let mut text = VecDeque::new();
        while text.len() < block_count && !stop.load(Relaxed) {
            let mut block = blocks.take().or_else(|| Buffer::slab(plan.chunk, false).ok())?;
            let read = rest.read(block.spare(plan.chunk)).ok()?;
            if read == 0 {
                break;
            }
            block.advance(read);
            text.push_back(block);
        }
        Some(HeadStart { layer: layer?, text, rest, meter })
    }
}

struct Resumed {
    head: HeadStart,
    /// How much of the first block has been read.
    taken: usize,
    blocks: Arc<Recycler>,
    job_meter: Meter,
    _memory: Reservation,
}

impl Read for Resumed {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let HeadStart { text, rest, .. } = &mut self.head;
        if let Some(block) = text.pop_front_if(|block| block.len() == self.taken) {
            self.blocks.give(block);
            self.taken = 0;
        }
        let Some(block) = text.front() else { return rest.read(target) };
        let read = (&block[self.taken..]).read(target)?;
        self.taken += read;
        Ok(read)
    }
}

impl Drop for Resumed {
    fn drop(&mut self) {
        self.job_meter.take_over(&self.head.meter);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use fastrand::Rng;

    use super::*;
    use crate::input::{Boundaries, Cut, LineEnds, Source};
    use crate::memory::{KIB, Plan};
    use crate::monitor::Monitor;

    struct Lines;

    impl Boundaries for Lines {
        fn last_end(&self, bytes: &[u8]) -> Option<usize> {
            LineEnds::Lf.last_end(bytes)
        }
    }

    fn compress(bytes: &[u8], is_gzip: bool) -> Vec<u8> {
        let mut encoder: Reader = if is_gzip {
            Box::new(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()))
        } else {
            Box::new(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()))
        };
        let mut stream = Vec::new();
        encoder.read_to_end(&mut stream).unwrap();
        stream
    }

    fn opener(budget: usize, threads: usize, chunk: usize) -> Opener {
        let plan = Plan { threads, chunk, ..Plan::new(budget, 1) };
        Opener::new(Budget::new(plan), Monitor::new())
    }

    fn wait_for(ahead: &ReadAhead) {
        while !ahead.started.iter().all(|started| started.thread.is_finished()) {
            thread::yield_now();
        }
    }

    /// All that a job can see of an input: its layers, its chunks, the reservations and its error.
    fn read(opener: &Opener, input: Input) -> (Vec<Vec<u8>>, Result<(), String>) {
        let mut seen = Vec::new();
        let outcome = Source::open(opener, input).and_then(|mut source| {
            seen.push(format!("{:?} {}", source.origin.layers, opener.budget.reserved()).into());
            let size = opener.budget.plan.chunk;
            while let Cut::Chunk(chunk) = source.cut(size, &Lines)? {
                seen.push(chunk.to_vec());
            }
            Ok(())
        });
        (seen, outcome.map_err(|error| format!("{:?}: {error}", error.kind())))
    }

    #[test]
    fn a_head_start_changes_nothing_that_a_job_can_see() {
        let mut rng = Rng::with_seed(8);
        let text: String = (0..50_000).map(|_| format!("{}\n", rng.u32(..99_999))).collect();
        let [gzip, bzip2] = [true, false].map(|is_gzip| compress(text.as_bytes(), is_gzip));
        let streams = [gzip.repeat(2), compress(&bzip2, true), gzip, bzip2, text.into()];
        let folder = tempfile::tempdir().unwrap();
        let (mut resumed, mut failed_later) = (0, 0);
        for round in 0..40 {
            let paths = [0, 1, 2, 3, 4].map(|at| folder.path().join(format!("{round}-{at}")));
            for path in &paths {
                let mut stream = rng.choice(&streams).unwrap().clone();
                let at = rng.usize(..stream.len());
                match rng.u8(..9) {
                    0 => continue,
                    1 => stream.truncate(at),
                    2 => stream[at] ^= 1 << rng.u8(..8),
                    3 => stream[at..].fill(0xff),
                    _ => {}
                }
                fs::write(path, stream).unwrap();
            }
            // A share holds the decoder and less than a file's text, or all of it.
            let threads = rng.usize(2..5);
            let share = rng.choice([128 * KIB, 4 * MIB]).unwrap() + rng.usize(32 * KIB..400 * KIB);
            let chunk = rng.usize(KIB..32 * KIB);
            let [plain, fast] = [(); 2].map(|()| opener(32 * threads * share, threads, chunk));
            let inputs = paths.each_ref().map(Input::path);
            let Some(mut ahead) = ReadAhead::new(&fast, &inputs) else { continue };
            for (number, input) in inputs.into_iter().enumerate() {
                if rng.u8(..4) > 0 {
                    wait_for(&ahead);
                }
                let before = [plain.bytes_read(), fast.bytes_read()];
                let input = ahead.take_turn(number, input);
                let is_resumed = matches!(input.0, Kind::Decoded { .. });
                let (seen, outcome) = read(&fast, input);
                let expected = read(&plain, Input::path(&paths[number]));
                assert_eq!(outcome, expected.1);
                assert!(seen == expected.0, "file {number} of round {round}");
                if outcome.is_ok() {
                    assert_eq!(fast.bytes_read() - before[1], plain.bytes_read() - before[0]);
                }
                resumed += usize::from(is_resumed);
                failed_later += usize::from(is_resumed && outcome.is_err());
            }
            drop(ahead);
            assert_eq!(fast.budget.store(), plain.budget.store());
        }
        assert!(resumed > 40 && failed_later > 5, "{resumed}, {failed_later}");
    }

    #[test]
    fn a_file_is_read_as_it_is_at_its_turn() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("in");
        fs::write(&path, compress(b"old\n", true)).unwrap();
        let opener = opener(64 * MIB, 2, 8);
        let inputs = [Input::stdin(), Input::path(&path)];
        let mut ahead = ReadAhead::new(&opener, &inputs).unwrap();
        let [first, second] = inputs;
        ahead.take_turn(0, first);
        wait_for(&ahead);
        fs::write(&path, "new\n").unwrap();
        assert_eq!(read(&opener, ahead.take_turn(1, second)).0[1], b"new\n");
    }
}
