//! Seeded texts and key sequences. `docs/vim.md` lists what they leave out, and why.

use unicode_segmentation::UnicodeSegmentation;

use super::oracle::Case;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "foo", "bar", "a", "of", "Baz_9", "camelCase", "foo.bar", "x,", "a-b", "->", "end.", "Why?",
    "so!", "(so.)", "f(a, b)", "(", ")", "{", "}", "[a[0]]", "{ a }", "()", "\"a b\"", "'of'", "`x`",
    "<b>", "</b>", "<i>a</i>", "<p><b>a b</b> c</p>", "g((a) + (b))", "{\n    a;\n}", "\"(\"", "\"a \\\" b\"",
    "7", "-12", "099", "0xfe", "0b11", "日本語", "かな", "漢a", "😀", "a🎉",
    "e\u{301}", "cafe\u{301}s", "Über", "é",
];
const GAPS: &[&str] = &[" ", " ", " ", " ", " ", " ", "  ", "\t"];
const INDENTS: &[&str] = &["", "", "", "", "", " ", "    ", "\t", "  \t"];

/// A grammar. `«name»` stands for one of that rule's alternatives, which are split at spaces.
#[rustfmt::skip]
const RULES: &[(&str, &str)] = &[
    ("command", "«move» «move» «move» «change» «change» «change» «change» «visual» «visual» «again» «again» «other»"),
    ("move", "«n»«counted» «n»«counted» «n»«counted» «single»"),
    ("counted", "h j k l h j k l w W b B e E ge gE w b e $ _ + - | gg G g_ gj gk { } ( ) ; , \
                 f«char» F«char» t«char» T«char» /«pattern»<CR> ?«pattern»<CR> n N * # <Space> <BS>"),
    ("single", "0 ^ % % `a 'a 50% g* g#"),
    ("char", "a o b , . ( ) <Space> 本 😀 é"),
    ("pattern", r"a o foo ba. \<a\> ^f o$ [,.] \d\+ o\|b 本 \s\+ \cBAZ \v(a|b)r o\{2} a.*b \w\+ ^ $ a\n"),
    ("n", "«» «» «» «» 2 3 «digit»"),
    ("digit", "1 2 4 5 12"),
    ("", ""),
    ("register", "«» «» «» «» «» «» «» \"a \"A \"_ \"0 \"1 \"-"),
    ("object", "«article»«kind» «article»«kind» «article»«kind» 2«article»«kind»"),
    ("article", "i a"),
    ("kind", "w w w W s p ( ) b { [ <lt> t \" ' `"),
    ("scope", "«move» «move» «move» «object» «object» «force»«move»"),
    ("force", "«» «» v V <C-v>"),
    ("change", "«register»«n»«cut» «register»«n»«cut» «register»«n»«cut» «n»«alter» «n»«alter» «entry»«typing»<Esc> «n»«entry»«plain»«plain»<Esc>"),
    ("cut", "d«scope» d«scope» d«scope» y«scope» y«scope» c«scope»«safe»<Esc> c«scope»«safe»<Esc> dd yy \
             cc«safe»<Esc> x X D Y s«safe»<Esc> S«safe»<Esc> C«safe»<Esc> p P p P"),
    ("alter", ">«scope» <lt>«scope» gu«scope» gU«scope» g~«scope» >> <lt><lt> guu gUU g~~ r«char» r<CR> ~ J gJ <C-a> <C-x>"),
    ("entry", "i a I A o O R i a I A o O R gI gi"),
    // These do no harm as commands, when a motion fails and leaves Insert mode unentered.
    ("safe", "«» l hl é本"),
    ("typing", "«» «stroke» «stroke»«stroke» «text»«stroke»«text» «text»«stroke»«stroke»"),
    ("text", "x new a<Space>b 本 (é)"),
    ("stroke", "«plain» «plain» «plain» «plain» <C-o>«aside» «arrow»"),
    ("plain", "«text» «text» «text» <CR> <Tab> <BS> <BS> <Del> <C-w> <C-u> <C-r>0"),
    ("arrow", "<Left> <Right> <Up> <Down> <Home> <End>"),
    ("aside", "0 $ w b j k x D dw dd p"),
    ("visual", "«start»«extend»«finish»<Esc> «start»«extend»«extend»«finish»<Esc> v«object»«finish»<Esc> «grow»«finish»<Esc> gv<Esc> \
                «start»«extend»I«text»<Esc>"),
    ("grow", "viwiw vawaw viwaw vwiw vbiw vbaw veaW vi(i( va(a( vi(a( vi{i{ vi\"i\" vi\"a\" vitit vatat \
              vipip vapap Vip Vap Vjip Vkap visis vasas"),
    ("start", "v v V <C-v>"),
    ("extend", "«move» «move» «move» j j«move» k l o O $"),
    ("finish", "<Esc> <Esc>gv«remove» «register»«remove» «register»«remove» «n»> «n»<lt> u U ~ J gJ r«char» c«text» s«text» C«text» \
                S«text» p P <C-a> g<C-a> :s/a/X/g<CR> <Esc>gv<C-v><C-v>"),
    ("remove", "d d x y y D X Y"),
    ("again", ". . «n». u u u<C-r> 2u uu<C-r> p P"),
    ("other", "ma ma m'«move»«move»`` qb«simple»«simple»q«n»@b qb«simple»q@b@@ :«range»s/«pattern»/«replacement»/«flags»<CR> \
               :«range»s/«pattern»/«replacement»/«flags»<CR> :«range»d<CR> :«range»y<CR> :2<CR> \
               <C-v>«down»«side»«text»<Esc> <C-v>«down»«side»«text»<Esc>"),
    ("down", "j 2j jl k jw j$"),
    ("side", "I A"),
    ("simple", "«move» x dw A«text»<Esc> j ~ yw p"),
    ("range", "«» «» % % 1 .,$ 1,."),
    ("replacement", r"«» X [&] \U& a\rb \u&s"),
    ("flags", "«» g g i"),
];

/// SplitMix64, so that a seed means the same case for good.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn line(&mut self) -> String {
        if self.below(5) == 0 {
            return self.pick(&["", "", "", "", "  "]).into();
        }
        let mut line = self.pick(INDENTS).to_owned() + self.pick(WORDS);
        for _ in 0..self.below(6) {
            line = line + self.pick(GAPS) + self.pick(WORDS);
        }
        line + self.pick(&["", "", "", "", "", "", " "])
    }

    fn expand(&mut self, rule: &str) -> String {
        let (_, alternatives) = RULES.iter().find(|(name, _)| *name == rule).expect(rule);
        let chosen = self.pick(&alternatives.split(' ').collect::<Vec<_>>());
        let parts = chosen.split(['«', '»']).enumerate();
        parts
            .map(|(index, part)| if index % 2 == 1 { self.expand(part) } else { part.into() })
            .collect()
    }

    /// A text with a cursor, and the commands to run on it.
    pub fn script(&mut self) -> (Case, Vec<String>) {
        let text = (0..=self.below(7)).map(|_| self.line()).collect::<Vec<_>>().join("\n");
        let rests = |&(at, grapheme): &(usize, &str)| {
            grapheme != "\n" || at == 0 || text[..at].ends_with('\n')
        };
        let places: Vec<usize> =
            text.grapheme_indices(true).filter(rests).map(|(at, _)| at).collect();
        let cursor = places.get(self.below(places.len().max(1))).copied().unwrap_or(0);
        let commands = (0..=self.below(6)).map(|_| self.expand("command")).collect();
        (Case { text, cursor, keys: String::new() }, commands)
    }
}

pub fn case(seed: u64) -> Case {
    let (case, commands) = Dice(seed).script();
    Case { keys: commands.concat(), ..case }
}
