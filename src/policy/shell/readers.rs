//! The commands that only read, and the options that would make them do more.

use super::Risk;
use super::options::Options;
use super::word::Word;
use crate::policy::claim::Use;
use crate::policy::sensitive::{listed, may_pick_secret};

/// A call to a known command.
pub struct Reading {
    pub risk: Risk,
    pub files: Vec<(Word, Use)>,
}

#[derive(Clone, Copy)]
struct Reader {
    names: &'static str,
    /// What it does with its operands; `None` if they are not files.
    usage: Option<Use>,
    /// Options that take a value which is not a file.
    valued: &'static str,
    /// Options that write, run a program, or read a file that is not an operand.
    unsafe_options: &'static str,
    /// Options that reach hidden files or follow symlinks.
    wide_options: &'static str,
    /// The first operand is a pattern or a program, unless one of these options is given.
    pattern_unless: Option<&'static str>,
    /// What the columns cannot express. Gets the pattern, if there is one.
    check: fn(&Options, &str) -> Risk,
}

const TEXT: Reader = Reader {
    names: "",
    usage: None,
    valued: "",
    unsafe_options: "",
    wide_options: "",
    pattern_unless: None,
    check: |_, _| Risk::Safe,
};
const NAMES: Reader = Reader { usage: Some(Use::List), ..TEXT };
const CONTENT: Reader = Reader { usage: Some(Use::Read), ..TEXT };

const READERS: &[Reader] = &[
    Reader {
        names: ": true false echo pwd exit break continue sleep seq tr basename dirname which type \
            uname whoami id nproc",
        ..TEXT
    },
    Reader { names: "printf", unsafe_options: "-v", check: printf, ..TEXT },
    Reader { names: "test [", unsafe_options: "-v -R", ..TEXT },
    Reader {
        names: "date",
        valued: "-d --date",
        unsafe_options: "-s --set -f --file",
        check: |options, _| safe_if(options.operands.iter().all(|arg| arg.text.starts_with('+'))),
        ..TEXT
    },
    Reader { names: "ls", wide_options: "-L --dereference", ..NAMES },
    Reader { names: "stat realpath readlink df", ..NAMES },
    Reader { names: "wc du", unsafe_options: "--files0-from -X --exclude-from", ..NAMES },
    Reader {
        names: "tree",
        unsafe_options: "-o -R -H --fromfile --infofile --gitfile",
        wide_options: "-l",
        ..NAMES
    },
    Reader { names: "cat head tail nl tac rev od comm cmp paste fold cksum", ..CONTENT },
    Reader {
        names: "md5sum sha1sum sha256sum sha512sum shasum",
        unsafe_options: "-c --check",
        ..CONTENT
    },
    Reader { names: "cut", valued: "-d -f -c -b", ..CONTENT },
    Reader {
        names: "file",
        unsafe_options: "-C --compile -f --files-from -m --magic-file -z -Z --uncompress",
        ..CONTENT
    },
    Reader {
        names: "sort",
        valued: "-k -t",
        unsafe_options: "-o --output -T --temporary-directory --compress-program --files0-from \
            --random-source",
        ..CONTENT
    },
    // A second operand is its output.
    Reader { names: "uniq", check: |options, _| safe_if(options.operands.len() < 2), ..CONTENT },
    Reader {
        names: "diff",
        unsafe_options: "--from-file --to-file -X --exclude-from -l --paginate",
        wide_options: "-r --recursive",
        check: diff,
        ..CONTENT
    },
    Reader {
        names: "grep egrep fgrep",
        valued: "-e -m -A -B -C -d -D -X --regexp --max-count --after-context --before-context \
            --context --include --exclude --exclude-dir --label --binary-files --devices \
            --directories --group-separator",
        unsafe_options: "-f --file --exclude-from",
        wide_options: "-R -S -d --dereference-recursive --directories",
        pattern_unless: Some("-e --regexp -f --file"),
        check: grep,
        ..CONTENT
    },
    Reader {
        names: "rg",
        usage: Some(Use::Search),
        valued: "-e -g -t -T -m -A -B -C -M -j -r -E -d --regexp --glob --iglob --type --type-not \
            --max-count --after-context --before-context --context --max-columns --threads \
            --replace --encoding --max-depth --maxdepth --max-filesize --color --colors --sort \
            --sortr --engine --context-separator --field-context-separator --path-separator \
            --field-match-separator --dfa-size-limit --regex-size-limit --hyperlink-format \
            --type-clear --generate",
        unsafe_options: "--pre --pre-glob --hostname-bin -z --search-zip -f --file --ignore-file \
            --type-add",
        wide_options: "-. -u -L --hidden --unrestricted --follow --no-ignore-vcs --no-ignore-dot \
            --no-ignore-parent --no-ignore-global --no-ignore-exclude",
        pattern_unless: Some("-e --regexp -f --file --files"),
        check: ripgrep,
    },
    Reader {
        names: "sed",
        unsafe_options: "-i -I --in-place -f --file -e --expression -l --line-length",
        pattern_unless: Some("-f --file"),
        check: |_, script| safe_if(sed_only_prints(script)),
        ..CONTENT
    },
    Reader {
        names: "jq",
        unsafe_options: "-f --from-file -L --library-path --rawfile --slurpfile --argfile --arg \
            --argjson --indent --run-tests",
        pattern_unless: Some("-f --from-file"),
        check: |_, filter| {
            safe_if(!["env", "ENV", "import", "include"].iter().any(|w| filter.contains(w)))
        },
        ..CONTENT
    },
];

const GREP_RECURSES: &str = "-r -R --recursive --dereference-recursive";
const FIND_WRITES: &str = "-delete -fprint -fprint0 -fprintf -fls -files0-from -f";

pub fn read(name: &str, args: &[Word]) -> Option<Reading> {
    if name == "find" {
        return Some(find(args));
    }
    let reader = READERS.iter().find(|reader| listed(reader.names, name))?;
    let options = Options::parse(args, reader.valued);
    let has_pattern = reader.pattern_unless.is_some_and(|unless| !options.has(unless));
    let (pattern, operands) =
        options.operands.split_at(usize::from(has_pattern).min(options.operands.len()));
    let usage = match reader.usage {
        _ if name.ends_with("grep") && options.has(GREP_RECURSES) => Some(Use::Search),
        _ if name == "rg" && options.has("--files") && !options.has("--file") => Some(Use::List),
        usage => usage,
    };
    // Even `echo` lists the names that a glob matches.
    let file =
        |&word: &&Word| Some((word.clone(), usage.or(word.glob.as_ref().and(Some(Use::List)))?));
    let mut files: Vec<_> = operands.iter().filter_map(file).collect();
    if files.is_empty() && (usage == Some(Use::Search) || listed("ls du tree rg", name)) {
        files.extend(usage.map(|usage| (Word::plain(""), usage)));
    }
    // An expansion could become any option, or several words.
    let open = match name {
        "printf" => &args[..args.len().min(1)],
        _ if usage.is_none() && reader.unsafe_options.is_empty() => &[],
        _ => args,
    };
    let may_be_option = |arg: &Word| {
        let harmless_glob = listed("ls wc du stat", name)
            || (name.ends_with("grep") && arg.text.starts_with("--include="));
        arg.dynamic || (arg.glob.is_some() && !harmless_glob)
    };
    let risk = if options.may_have(reader.unsafe_options) || options.is_ambiguous() {
        Risk::Medium
    } else if options.may_have(reader.wide_options) || open.iter().any(may_be_option) {
        Risk::Low
    } else {
        (reader.check)(&options, pattern.first().map_or("", |word| &word.text))
    };
    Some(Reading { risk, files })
}

/// The commands of `-exec` are judged on their own.
fn find(args: &[Word]) -> Reading {
    let has = |list| args.iter().any(|arg| listed(list, &arg.text));
    let risk = if has(FIND_WRITES) {
        Risk::Medium
    } else if has("-L -H -P -D -follow --")
        || args.iter().any(|arg| arg.literal().is_none() || arg.text.starts_with("-O"))
    {
        Risk::Low
    } else {
        Risk::Safe
    };
    let usage = if has("-delete") { Use::Alter } else { Use::List };
    Reading { risk, files: find_roots(args).into_iter().map(|root| (root, usage)).collect() }
}

pub fn find_roots(args: &[Word]) -> Vec<Word> {
    let is_root = |arg: &&Word| !arg.text.starts_with('-') && !listed("( !", &arg.text);
    let roots: Vec<Word> = args.iter().take_while(is_root).cloned().collect();
    if roots.is_empty() { vec![Word::plain("")] } else { roots }
}

fn safe_if(safe: bool) -> Risk {
    if safe { Risk::Safe } else { Risk::Medium }
}

fn narrow_if(narrow: bool) -> Risk {
    if narrow { Risk::Safe } else { Risk::Low }
}

/// `%n` assigns to a variable.
fn printf(options: &Options, _: &str) -> Risk {
    let assigns = |spec: &str| {
        spec.trim_start_matches(|c: char| !c.is_alphabetic() || "hjlLtz".contains(c))
            .starts_with('n')
    };
    let plain =
        |format: &&Word| format.literal().is_some_and(|text| !text.split('%').skip(1).any(assigns));
    safe_if(options.operands.first().is_some_and(plain))
}

/// Given folders, it prints the files in them. An extension suggests a file.
fn diff(options: &Options, _: &str) -> Risk {
    narrow_if(
        options.operands.iter().all(|arg| std::path::Path::new(&arg.text).extension().is_some()),
    )
}

/// A recursive `grep` reads `.env` too, unless `--include` keeps it to other names.
fn grep(options: &Options, _: &str) -> Risk {
    let filtered = options.has("--include")
        && !options.has("--exclude")
        && !options.values("--include").any(may_pick_secret);
    narrow_if(filtered || !options.may_have(GREP_RECURSES))
}

/// A glob or a type brings back the hidden files that it matches.
fn ripgrep(options: &Options, _: &str) -> Risk {
    let wide_glob = |glob: &str| {
        let name = glob.rsplit('/').next().unwrap_or(glob);
        let names = match name.strip_suffix('}').and_then(|rest| rest.split_once('{')) {
            Some((stem, endings)) => endings.split(',').map(|end| format!("{stem}{end}")).collect(),
            None => vec![name.to_owned()],
        };
        let wide = |name: &String| {
            name.contains(['{', '}']) || may_pick_secret(name.trim_start_matches('='))
        };
        !glob.starts_with('!') && names.iter().any(wide)
    };
    let wide_type = |kind: &str| listed("all sh", kind.trim_start_matches('='));
    narrow_if(
        !options.values("-g --glob --iglob").any(wide_glob)
            && !options.values("-t --type").any(wide_type),
    )
}

/// Accepts `1,5p`, `/a/,/b/p` and one `s/a/b/g`, in forms that `sed` cannot split another way.
fn sed_only_prints(script: &str) -> bool {
    let substitutes = script.strip_prefix('s').and_then(|rest| rest.chars().next());
    let parts: Vec<&str> = script.split(substitutes.unwrap_or('/')).collect();
    let only =
        |part: &str, allowed: &str| part.chars().all(|c| c.is_ascii_digit() || allowed.contains(c));
    if script.contains('\n') || parts.iter().any(|part| part.ends_with('\\')) {
        return false;
    }
    match substitutes {
        Some(mark) => {
            "/|#,:@".contains(mark) && matches!(parts[..], [_, _, _, flags] if only(flags, "gIp"))
        }
        None => {
            parts.iter().step_by(2).all(|part| only(part, ",$;+ pdq!="))
                && (parts.len() <= 3 || !script.contains('['))
        }
    }
}
