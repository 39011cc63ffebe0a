//! Paths and files that could cost records: descriptors, clashes, rotation, replacing a file.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, chown};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{BINARY, Ran, Shell, bash};
use rustix::fs::{XattrFlags, getxattr, setxattr};

#[test]
fn outputs_that_are_not_plain_files() {
    bash("{ echo a; echo b other | tiersort invite -o /dev/stdout; echo c; } > f; cat f")
        .gives("a\nb san\nc\n");
    bash("echo a > f; echo b other | tiersort invite -o /dev/fd/5 5>> f; cat f")
        .gives("a\nb san\n");
    bash("mkfifo p; cat p & echo b other | tiersort invite -o p; wait; test -p p").gives("b san\n");
    bash("ln -s new link; echo b other | tiersort invite -o link; cat new").gives("b san\n");
    bash("tiersort invite -o nowhere/out").fails(4, &["nowhere/out"]);
}

#[test]
fn an_output_that_is_not_what_it_seems() {
    bash("echo b other > f; tiersort invite f > f").fails(2, &["also an input", "-o"]);
    bash("echo b other > f; tiersort invite < f >> f; echo $?; cat f").gives("2\nb other\n");
    for name in ["/dev/stdout", "/dev//fd/1", "/proc/thread-self/fd/1", "/dev/fd/5"] {
        bash(&format!("echo b other > f; tiersort invite f -o {name} >> f 5>> f; echo $?; cat f"))
            .gives("2\nb other\n");
    }
    bash("tiersort invite < /dev/null > /dev/null").gives("");
    bash("tiersort invite -o f.XZ <<< 'b other'").fails(3, &["no xz file"]);
}

#[test]
fn rejects_never_replace_anything_that_the_job_needs() {
    for clash in [
        "--rejects in < in",
        "--rejects link in",
        "--rejects tiers in",
        "--rejects ./new -o new in",
        "--rejects o in > o",
        "--rejects - -o new in >> in",
        "--rejects - -o o in > o",
    ] {
        bash(&format!(
            "echo a > tiers; echo b > in; ln in link; tiersort sort -k 1=@tiers {clash}"
        ))
        .fails(2, &["--rejects"]);
    }
}

#[test]
fn a_descriptor_that_was_not_inherited_is_never_one_of_ours() {
    let calls = [
        "-k 1 in -o /dev/fd/$n",
        "-k 1 in -o link",
        "-k 1 in -o /dev/fd/$n --rejects bad",
        "-k 1=a in -o out --rejects /proc/self/fd/$n",
        "-k 1 in /dev/fd/$n -o out --rejects bad",
        "-k 1=@/dev/fd/$n in -o out",
    ];
    for call in calls {
        bash(&format!(
            "echo b > in; exec 3>&- 4>&- 5>&- 6>&-
            for n in 3 4 5 6; do ln -sfn /dev/fd/$n link; timeout 20 tiersort sort {call}; echo $?; done; ls -A"
        ))
        .gives("4\n4\n4\n4\nin\nlink\n");
    }
    bash("echo > f; tiersort invite -o /dev/fd/5 5< f").fails(4, &["not open for writing"]);
}

#[test]
fn a_closed_standard_stream_is_not_an_empty_one() {
    bash("echo b other | tiersort invite >&-").fails(4, &["<stdout>"]);
    bash("tiersort invite <&-").fails(4, &["<stdin>"]);
    bash("echo b other > f; tiersort invite f -o f <&- >&- 2>&-; cat f").gives("b san\n");
}

#[test]
fn another_process_keeps_its_file() {
    for inherited in ["", "5>&-"] {
        bash(&format!(
            "exec 5>> f; echo a >&5; echo b other | tiersort invite -o /proc/$$/fd/5 {inherited}
            echo c >&5; cat f"
        ))
        .gives("a\nb san\nc\n");
    }
}

#[test]
fn rejects_go_to_standard_output_only_if_the_records_do_not() {
    let input = "printf 'a chef\\nb other\\n'";
    bash(&format!("{input} | tiersort invite --rejects - -o out; ls -A")).gives("a chef\nout\n");
    bash("seq 2 | tiersort check -k 1=1 --rejects -").gives("2\n");
    for output in ["", "-o -", "-o /dev/stdout"] {
        bash(&format!("tiersort invite --rejects - {output}")).fails(2, &["standard output"]);
    }
}

#[test]
fn rejects_are_complete_and_counted_when_the_reader_leaves() {
    for command in ["merge", "sort"] {
        bash(&format!(
            "(echo n,p; seq -f %g,$(printf %0200d 0) 20000; echo x,bad) > in
            tiersort {command} -k n:num -m 16M --rejects bad in | head -n1 && cat bad"
        ))
        .gives("n,p\nx,bad\n")
        .says(&["1 invalid record"]);
    }
}

const LINE: &str =
    "a chef, who is rejected for having no title that is known, and so holds the job up\n";
const LINES: usize = 60_000;

/// Calls `change` on the file `in` while a job is in the middle of it.
fn changing(input: &str, change: impl Fn(&mut File)) -> Ran {
    let shell = Shell::new();
    let path = shell.0.path().join("in");
    fs::write(&path, LINE.repeat(LINES)).unwrap();
    // Nobody reads the rejects at first, which holds the job.
    let script = format!("exec {BINARY} invite -j2 --rejects - -o out {input} < in");
    let mut command = Command::new("bash");
    command.args(["-c", &script]).current_dir(shell.0.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    // Stopped, it cannot see the change half done.
    shell.run(&format!("kill -STOP {}", child.id())).gives("");
    change(&mut File::options().write(true).open(path).unwrap());
    shell.run(&format!("kill -CONT {}", child.id())).gives("");
    let output = child.wait_with_output().unwrap();
    let err = String::from_utf8_lossy(&output.stderr).into();
    Ran { out: shell.run("ls -A | grep -vx in").out, err, code: output.status.code() }
}

#[test]
fn a_file_that_is_truncated_is_an_error_even_if_it_grows_again() {
    let end = (LINE.len() * LINES) as u64;
    for input in ["in", "-"] {
        changing(input, |file| file.set_len(0).unwrap()).fails(4, &["the file shrank"]);
        for kept in [0, end - 100] {
            let writer_keeps_its_position = |file: &mut File| {
                file.set_len(kept).unwrap();
                file.write_all_at(LINE.as_bytes(), end).unwrap();
            };
            changing(input, writer_keeps_its_position).fails(4, &["the file shrank"]);
        }
        let writer_starts_over = |file: &mut File| {
            file.set_len(0).unwrap();
            file.write_all(LINE.replace("a chef", "b cook").repeat(LINES + 1).as_bytes()).unwrap();
        };
        changing(input, writer_starts_over).fails(4, &["the file shrank"]);
        changing(input, |file| file.write_all_at(LINE.as_bytes(), end).unwrap())
            .fails(3, &["no record is valid"]);
    }
}

const ACCESS_LIST: &str = "system.posix_acl_access";

/// In the kernel's form: the owner and user 4321 may read and write, and nobody else anything.
fn access_list() -> Vec<u8> {
    let entries = [(0x01, 6, !0), (0x02, 6, 4321), (0x04, 0, !0), (0x10, 6, !0), (0x20, 0, !0)];
    let mut list = vec![2, 0, 0, 0];
    for (tag, rights, id) in entries {
        list.extend([tag, 0, rights, 0]);
        list.extend(u32::to_le_bytes(id));
    }
    list
}

fn attribute(path: &Path, name: &str) -> Option<Vec<u8>> {
    let mut value = [0; 256];
    let len = getxattr(path, name, &mut value).ok()?;
    Some(value[..len].to_vec())
}

#[test]
fn a_replaced_file_keeps_its_access_and_gains_none() {
    let shell = Shell::new();
    let folder = shell.0.path();
    shell.run("echo a other | tee listed > plain; chmod 640 plain").gives("");
    let listed = folder.join("listed");
    let set = |path: &Path, name, value: &[u8]| setxattr(path, name, value, XattrFlags::empty());
    if set(&listed, "user.mark", b"kept").and(set(&listed, ACCESS_LIST, &access_list())).is_err() {
        eprintln!("skipped: this file system has no extended attributes");
        return;
    }
    set(folder, "system.posix_acl_default", &access_list()).unwrap();
    // Only root can give a file away.
    let _ = chown(&listed, Some(1234), Some(5678));
    let before = listed.metadata().unwrap();

    shell
        .run("for f in listed plain; do tiersort invite $f -o $f; cat $f; stat -c %a $f; done")
        .gives("a san\n660\na san\n640\n");
    let after = listed.metadata().unwrap();
    assert_eq!((after.uid(), after.gid()), (before.uid(), before.gid()));
    assert_eq!(attribute(&listed, "user.mark").unwrap(), b"kept");
    assert_eq!(attribute(&listed, ACCESS_LIST), Some(access_list()));
    assert_eq!(attribute(&folder.join("plain"), ACCESS_LIST), None);
}

#[test]
fn another_user_widens_nothing_and_fails_early_in_a_shared_folder() {
    let as_another = "setpriv --reuid 1234 --regid 1234 --clear-groups";
    if bash(&format!("{as_another} true")).code != Some(0) {
        eprintln!("skipped: only root can be another user");
        return;
    }
    // That user may not be let into the folder of the binary.
    let invite = format!("{as_another} /dev/fd/7 invite -o out 7< {BINARY}");
    bash(&format!("chmod 777 .; echo > out; chmod 662 out; {invite}; stat -c '%a %g' out"))
        .gives("622 1234\n");
    bash(&format!("chmod 1777 .; echo > out; chmod 666 out; echo a chef | {invite}"))
        .fails(4, &["another user's"]);
}

/// The input is invalid, so a job that had started on it would exit with 3.
#[test]
fn a_name_that_cannot_be_taken_fails_before_the_work() {
    bash("echo a chef | tiersort invite -o new/").fails(4, &["new/"]);
    bash("echo a chef | tiersort invite -o $(printf %0300d 0)").fails(4, &["too long"]);
    let bound = "echo > a; echo > out; unshare --map-root-user --mount bash -c 'mount --bind a out";
    if bash(&format!("{bound}'")).code != Some(0) {
        eprintln!("skipped: this system gives us no namespace");
        return;
    }
    bash(&format!("{bound}; echo a chef | tiersort invite -o out'")).fails(4, &["mount point"]);
}
