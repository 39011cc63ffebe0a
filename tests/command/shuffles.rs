//! `shuffle`.

use crate::common::{bash, tiersort};

/// Users rely on these orders. If one changes, the code is wrong.
#[test]
fn a_seed_s_order_never_changes() {
    for (flags, values, expected) in [
        ("", "1 2 3 4 5 6 7 8", "3 5 7 6 2 8 1 4"),
        ("--seed 7", "1 2 3 4 5 6 7 8", "2 6 7 1 8 5 4 3"),
        ("-k v --seed 7", "a b c 007 7 d a é", "007 d c a a 7 b é"),
        ("-k v:nocase:natural", "a1 É b c A01 d é", "b a1 A01 c d É é"),
        ("-k v=a,b\\|c,d,*", "a b x d c y", "d x y b c a"),
        (
            "-k v:num",
            "1 10 -1 0 1.0 NA 0.1 1e1 -0 inf null",
            "0.1 inf 0 -0 10 1e1 -1 NA null 1 1.0",
        ),
        ("-k v:size", "1K 2K 3K 1024 4K", "2K 4K 1K 1024 3K"),
        ("-k v:duration", "60s 2m 3m 1m 4m", "2m 3m 4m 60s 1m"),
        (
            "-k v:ip",
            "::1 10.0.0.1 10.0.0.2 0::1 10.0.0.1:80",
            "10.0.0.1:80 10.0.0.2 10.0.0.1 ::1 0::1",
        ),
        (
            "-k v:date",
            "2024-01-01T01:00+01:00 2024-01-02T00:00Z 2024-01-03T00:00Z 2024-01-01T00:00Z",
            "2024-01-02T00:00Z 2024-01-03T00:00Z 2024-01-01T01:00+01:00 2024-01-01T00:00Z",
        ),
        (
            "-k v:month",
            "2024-01-01 2024-02-01 2024-03-01 2024-04-01 2024-01-31",
            "2024-03-01 2024-01-01 2024-01-31 2024-04-01 2024-02-01",
        ),
    ] {
        let rows = format!("printf '%s\\n' v {values}");
        bash(&format!("{rows} | tiersort shuffle --format csv --header {flags} | paste -sd ' '"))
            .gives(&format!("v {expected}\n"));
    }
}

#[test]
fn a_trace_stays_with_its_line_and_a_total_stays_last() {
    let log = "2024-03-05 09:00:01 INFO a\n2024-03-05 09:00:02 ERROR b\n  at c\n2024-03-05 09:00:03 INFO d\n";
    for seed in 0..4 {
        let ran = tiersort(&format!("shuffle --seed {seed}"), log);
        assert!(ran.out.contains("ERROR b\n  at c\n") && ran.out.len() == log.len());
        let ran = tiersort(&format!("shuffle --seed {seed}"), "item,n\na,1\nb,2\nc,4\nTotal,7\n");
        assert!(ran.out.starts_with("item,n\n") && ran.out.ends_with("Total,7\n"), "{}", ran.err);
    }
}

#[test]
fn what_a_shuffle_cannot_mean_is_wrong_usage() {
    for (flags, word) in
        [("-r", "--reverse"), ("--keyed", "--keyed"), ("-k a:alpha", "the key's options")]
    {
        tiersort(&format!("shuffle {flags}"), "a,b\n1,2\n").fails(2, &[word]);
    }
}
