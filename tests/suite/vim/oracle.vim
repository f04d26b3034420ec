" Answers each case in $CASES, one line of JSON each, with a line in $ANSWERS.
set encoding=utf-8 shiftwidth=4 expandtab nojoinspaces backspace=indent,eol,start
set nrformats=bin,hex columns=1000 nomore noshowmode notimeout belloff=all report=9999
" Vim would wait a second after each error, for it to be read.
call test_override('ui_delay', 1)

let s:special = {"\ufdd0": "\<Left>", "\ufdd1": "\<Right>", "\ufdd2": "\<Up>", "\ufdd3": "\<Down>",
      \ "\ufdd4": "\<Home>", "\ufdd5": "\<End>", "\x7f": "\<Del>"}

function s:Answer(case)
  new
  only!
  setlocal bufhidden=wipe undolevels=-1
  if a:case.text != ''
    call setline(1, split(a:case.text, "\n", 1))
  endif
  setlocal undolevels=1000
  for name in split('ab0123456789-', '\zs')
    call setreg(name, [])
  endfor
  let @/ = ''
  let before = split(strpart(a:case.text, 0, a:case.cursor), "\n", 1)
  call cursor(len(before), len(before[-1]) + 1)

  let keys = join(map(str2list(a:case.keys), 'get(s:special, nr2char(v:val), nr2char(v:val))'), '')
  call feedkeys(keys, 'ntx')

  let text = join(getline(1, '$'), "\n")
  let cursor = len(join(getline(1, line('.') - 1) + [''], "\n")) + col('.') - 1
  let registers = map(split('"01a-', '\zs'), 'getreg(v:val) == "" ? "" : getregtype(v:val)[0] . getreg(v:val)')
  return json_encode({'text': text, 'cursor': cursor, 'registers': registers})
endfunction

let s:answers = []
for s:line in readfile($CASES)
  call add(s:answers, s:Answer(json_decode(s:line)))
endfor
call writefile(s:answers, $ANSWERS)
qall!
