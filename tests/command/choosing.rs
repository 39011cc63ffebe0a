//! Windows, `--only` and `dedupe`, as the command takes and refuses them.

use crate::common::{bash, tiersort};

const LOG: &str =
    "2024-03-05 14:01:00 INFO a\n2024-03-05 14:05:00 ERROR b\n2024-03-05 14:10:00 FATAL c\n";

#[test]
fn a_window_or_a_tier_that_cannot_be_read_is_wrong_usage() {
    let sort = |flags: &str| tiersort(&format!("sort -k time:date {flags}"), LOG);
    sort("--until tomorrow").fails(2, &["--until", "tomorrow", "2024-03-05 14:02"]);
    sort("--since 2024-03-06 --until 2024-03-05").fails(2, &["ends before it starts"]);
    sort("--since 2024-03-05 --until 2024-03-05").fails(2, &["empty", "--until"]);
    sort("--since 14:02").fails(2, &["2024-03-05 14:02"]);
    sort("--since 'Mar 5 14:02:00'").fails(2, &["window has no year"]);
    sort("--since 'Mar 5 14:02:00' --until 2024-03-06").fails(2, &["both"]);
    sort("--only level").fails(2, &["level=error,warn"]);
    sort("--only 'level=error,*'").fails(2, &["level=fatal,error"]);
    tiersort("sort --until 2024-03-05T14:02", LOG).gives("2024-03-05 14:01:00 INFO a\n");
    tiersort("sort -k name --since 2024-03-05", "name,seen\nb,2024-03-06\n")
        .fails(3, &["-k COLUMN:date"]);
}

#[test]
fn a_window_never_passes_over_a_log_without_years_in_silence() {
    let log = "Mar  5 14:01:00 h a\nMar  5 14:05:00 h b\n";
    for command in ["sort", "merge"] {
        let call = format!("{command} -k time:date --since '2024-03-05 14:02'");
        tiersort(&call, log).fails(2, &["--year"]);
        tiersort(&format!("{call} --year 2024"), log).gives("Mar  5 14:05:00 h b\n");
    }
}

#[test]
fn a_log_without_dates_takes_a_window_without_them() {
    let log = "14:01:00 INFO a\n14:05:00 INFO b\n";
    tiersort("sort -k time:date --since 2024-03-05", log).fails(2, &["--since 14:02:00"]);
    tiersort("sort -k time:date --since 14:02:00", log).gives("14:05:00 INFO b\n");
}

#[test]
fn only_has_its_own_tiers_beside_a_key_on_the_same_column() {
    let log = LOG.replace("FATAL", "CRITICAL");
    tiersort("count -k 'level=info,*' --only level=fatal,error --allow unlisted-level", &log)
        .gives("0\tinfo\n2\t*\n");
    tiersort("sort -k time:date --only level=warn", LOG).says(&["unlisted-level"]);
    tiersort("sort -k n:num --only state=opne --strict", "state,n\n[opne],1\n")
        .fails(3, &["unmatched-tiers"]);
}

#[test]
fn a_total_is_a_footer_whatever_is_chosen() {
    tiersort("sort -k n --only k=b", "k,n\na,1\nb,2\nTotal,3\n").gives("k,n\nb,2\nTotal,3\n");
}

#[test]
fn dedupe_chooses_without_a_key_and_keeps_empty_ones() {
    tiersort("dedupe --only kind=a", "kind,n\na,2\nb,1\na,1\na,2\n").gives("kind,n\na,2\na,1\n");
    let list = "name,mail\nal,\nbo,b@x\ncy,\n";
    tiersort("dedupe -k mail --strict", list).gives(list);
    tiersort("dedupe -k mail --allow empty-keys", list).gives("name,mail\nal,\nbo,b@x\n");
    for call in ["dedupe -k mail --duplicates", "dedupe -k name -k mail", "dedupe"] {
        assert_eq!(tiersort(call, list).err, "", "{call}");
    }
    tiersort("merge -u -k 'mail=a@x,*'", list).gives("name,mail\nal,\n");
    tiersort("dedupe -r", list).fails(2, &["--reverse"]);
}

#[test]
fn a_merge_stops_reading_at_the_end_of_the_window() {
    let endless = "(echo '2024-03-05 14:01:00 a'; yes '2024-03-05 15:00:00 b' || true)";
    bash(&format!("{endless} | timeout 60 tiersort merge -k time:date --assume-sorted --until '2024-03-05 14:02'"))
        .gives("2024-03-05 14:01:00 a\n");
}

#[test]
fn the_stats_count_what_each_command_wrote() {
    for (call, written) in [
        ("sort -k n", 4),
        ("sort -k n --only n=1", 3),
        ("sort -k n=1,2 --limit 1", 1),
        ("merge -k n -u", 2),
        ("count -k n", 2),
        ("count -k n --top 1", 1),
        ("dedupe -k n --duplicates", 3),
        ("check -k n", 0),
    ] {
        let ran = tiersort(&format!("{call} --stats"), "n,m\n1,a\n1,b\n1,c\n2,d\n");
        ran.says(&[r#""records":4,"#, &format!(r#""written":{written},"#)]);
    }
}
