use proptest::prelude::*;
use wych_widgets::diff;
use wych_widgets::text::Row;
use wych_widgets::theme::Theme;

use crate::samples::{assert_drawable, assert_snapshot, awkward, seeded, texts};

const HUNKS: &str = "@@ -8,3 +8,4 @@ fn main() {
 fn drain(limit: usize) {
-    let done = count(queue, limit);
+    let done = count(&shared_queue, limit);
+    log(\"done\");
 }
@@ -99 +100 @@
-old
\\ No newline at end of file
+// entirely different
";

fn rows(hunks: &str, width: usize) -> Vec<Row> {
    diff::rows("src/a.rs", hunks, width, &Theme::default()).collect()
}

#[test]
fn an_edit_at_two_widths() {
    for width in [60, 24] {
        assert_snapshot(&format!("diff_{width}"), &rows(HUNKS, width));
    }
}

#[test]
fn nothing_is_hidden() {
    let rows = rows("@@ -1 +1 @@\n-a\r\n+a\x1b[8m\u{202e}\nstray\n", 40);
    assert_eq!(texts(&rows), ["1 - a␍", "1 + a␛[8m<U+202E>", "    stray"]);
}

#[test]
fn a_crlf_file_reads_as_any_other() {
    assert_eq!(texts(&rows("@@ -1 +1 @@\n-a\r\n+b\r\n", 40)), ["1 - a", "1 + b"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_diff_fits_any_width(hunks in awkward(&["\n+", "\n-", "\n-a b", "\n+a b", "\n ", "\n@@ -1 +4294967295,2 @@\n"]), width in 0..=80usize) {
        assert_drawable(&rows(&hunks, width), width);
    }
}
