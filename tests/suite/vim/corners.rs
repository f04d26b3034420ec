//! Rare cases, one of each kind: a text, keys, and what wych makes of them. `▸` is the cursor.

use super::oracle::{Answer, Case, ask_vim, ask_wych};

type Corner = (&'static str, &'static str, &'static str);

const CURSOR: char = '▸';

#[rustfmt::skip]
const AS_IN_VIM: &[Corner] = &[
    ("▸ab\n", "sl<Esc>2u)u<C-r>2u", "▸ab\n"),
    ("▸a\nb", "2Cl<Esc>uginew<Esc>", "ne▸wa\nb"),
    ("▸abc", "Ix<CR><BS><Esc>u<C-r>$giZ<Esc>", "x▸Zabc"),
    ("o▸f\n\n\to", "2ccx<Esc>u<C-r>", "x\n\t▸o"),
    ("▸a o", ":s/o$/a\\rb/<CR>v<Esc>u<C-r>gggv<Esc>", "a a\n▸b"),
    ("▸ab\ncd", "y<C-v>jgvd", "▸b\nd"),
    ("▸ab cd\nefghijk", "d<C-v>2g_", "▸\n"),
    ("▸One. Two.  Three.", "visisd", "▸Two.  Three."),
    ("One. Two.  Th▸ree.", "vbisisd", "One. ▸ee."),
    ("One. Two.▸ ", "das", "One. Two.▸ "),
    ("One.\n▸\n\nTwo.", "dis", "One.\n\n▸Two."),
    ("  a▸b", "vbiwd", "▸ "),
    ("▸\na", "d2iw", "▸"),
    ("x \"▸a\" b \"c\"", "va\"a\"d", "x▸ "),
    ("\"a\" b▸b \"c\"", "vhi\"d", "\"▸\" bb \"c\""),
    ("<p><▸br></p>", "d2at", "▸"),
    ("\n▸ab", "gU0", "\n▸AB"),
    ("▸a", ":s/a\\n/[&]/<CR>", "[a\n▸]"),
    ("a▸b\ncd", "yv2_P", "a▸b\ncb\ncd"),
    ("ab▸cd\ne\nfghi", "jNj", "abcd\ne\n▸fghi"),
    ("▸ab\ncd\nef", "ye<C-v>2jpgv<Esc>", "a▸bb\nabd\nabf"),
    ("\n \n▸ a", "2)", "\n \n▸ a"),
    ("\na▸b", "kvojU", "▸\nAb"),
    ("▸a", "Anew<C-o>j<C-w><Esc>", "an▸e"),
    ("▸a b cd", "qb3wxq2@b", "a b ▸c"),
    ("(▸a\n \n)", "ci(x<Esc>", "(▸x\n \n)"),
    ("ab\n▸cd", "d3<BS>p", "cd\n▸ab"),
];

/// The accidents of Vim's that `docs/vim.md` lists, in its order.
#[rustfmt::skip]
const NOT_AS_IN_VIM: &[Corner] = &[
    ("ab▸cd", "v$U.", "ab▸CD"),
    ("\t▸a\nb", "<C-v>jInew<Esc>", "▸new\ta\nbnew"),
    ("▸a\t\nb", "<C-v>jlAx<Esc>", "▸ax\t\nb x"),
    ("\tな▸🎉\n\t2", "<C-v>jl<lt>", "\t▸な🎉\n\t2"),
    (" ▸a\n", "2dd<C-v>P", " ▸a\n"),
    ("n▸d", "rbR<BS><Esc>", "▸nb"),
    ("▸a", "r本gix<Esc>", "▸x本"),
    ("é▸ ", "dg_", "▸"),
    ("\n▸0xf", "vk$<C-a>", "▸\n1xf"),
    ("▸r\n\tb", "jvib~.", "r\n▸\tB"),
    ("▸a.\n) b", "))", "a.\n) ▸b"),
    ("▸. a", "dis", "▸ a"),
    ("ab▸ \n\n", "vlis<Esc>", "ab \n▸\n"),
    ("<p \n>▸x</p>", "dat", "▸"),
    ("<p <b>▸a</p>", "dat", "<p <b>▸a</p>"),
    ("x \"▸a本\" y", "vi\"a\"d", "x ▸y"),
    ("\"▸a\"", "vhi\"d", "▸\""),
    ("(\n ▸)", "vi(d", "(\n▸ "),
];

fn case(&(text, keys, _): &Corner) -> Case {
    Case { text: text.replace(CURSOR, ""), cursor: text.find(CURSOR).unwrap(), keys: keys.into() }
}

fn is_expected(&(.., text): &Corner, answer: &Answer) -> bool {
    answer.text == text.replace(CURSOR, "") && Some(answer.cursor) == text.find(CURSOR)
}

#[test]
fn corners_come_out_as_listed() {
    for corner in AS_IN_VIM.iter().chain(NOT_AS_IN_VIM) {
        let answer = ask_wych(&case(corner));
        assert!(is_expected(corner, &answer), "{corner:?}: {answer:?}");
    }
}

#[test]
#[ignore = "needs Vim: run it through .ci/with-vim"]
fn vim_agrees_on_just_the_corners_that_it_should() {
    for (corners, agrees) in [(AS_IN_VIM, true), (NOT_AS_IN_VIM, false)] {
        let cases: Vec<Case> = corners.iter().map(case).collect();
        for (corner, answer) in corners.iter().zip(ask_vim(&cases)) {
            assert_eq!(is_expected(corner, &answer), agrees, "{corner:?}: {answer:?}");
        }
    }
}
