use std::path::Path;

use wych::domain::sandbox::{Access, Layout};
use wych::host::shell::sandbox::seatbelt::profile;

#[test]
fn a_profile_denies_by_default_lets_deeper_places_win_and_holds_no_path() {
    let odd = "/p/\") (allow default";
    let places = [(odd, Access::Hidden), ("/p/.git/hooks", Access::Read), ("/p", Access::Write)];
    let places = places.map(|(path, access)| (path.into(), access)).into();
    let layout = Layout { places, ..Layout::default() };
    let (text, paths) = profile(&layout);
    assert_eq!(paths, ["/p", odd, "/p/.git/hooks"].map(Path::new));
    assert!(text.starts_with("(version 1)\n(deny default)\n") && !text.contains("allow default"));
    assert!(
        text.ends_with(
            r#"(allow file-read* file-write* (subpath (param "P0")))
(deny file-write-unlink (literal (param "P0")))
(deny file-read-data file-write* (subpath (param "P1")))
(allow file-read* (subpath (param "P2")))
(deny file-write* (subpath (param "P2")))
"#
        ),
        "{text}"
    );
    let online = profile(&Layout { has_network: true, ..Layout::default() }).0;
    assert!(!text.contains("*:*") && online.contains(r#"(remote ip "*:*")"#));
}
