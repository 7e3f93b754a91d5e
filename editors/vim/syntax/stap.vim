" SPDX-License-Identifier: GPL-2.0-or-later
if exists('b:current_syntax')
  finish
endif

syntax include @stapC syntax/c.vim
unlet! b:current_syntax

syntax keyword stapDeclaration probe function global private
syntax keyword stapStatement break catch continue delete else for foreach if in limit next return try while
syntax keyword stapType long string
syntax match stapCall /\<\h\w*\ze\s*(/
syntax match stapNumber /\<\%(0[xX]\x\+\|\d\+\)\>/
syntax match stapContext /\$\+\h[0-9A-Za-z_$]*/
syntax match stapMacro /@\h\w*/
syntax match stapArgument /[$@]\%(\d\+\|#\)/
syntax match stapConditional /%[(?:)]/
syntax match stapMember /->\s*\h\w*/
syntax match stapEscape /\\./ contained
syntax match stapFormat /%[-+ #0]*[0-9*]*\%(\.[0-9*]\+\)\?l*[%bcdimMopsuxX]/ contained
syntax region stapString start=/"/ skip=/\\./ end=/"/ oneline contains=stapEscape,stapFormat
syntax match stapComment /\%(#\|\/\/\).*/ contains=@Spell
syntax region stapComment start=/\/\*/ end=/\*\// contains=@Spell
syntax region stapEmbedded matchgroup=stapConditional start=/%{/ end=/%}/ keepend contains=@stapC
syntax sync fromstart

highlight default link stapDeclaration Keyword
highlight default link stapStatement Statement
highlight default link stapType Type
highlight default link stapCall Function
highlight default link stapNumber Number
highlight default link stapContext Identifier
highlight default link stapMacro Macro
highlight default link stapArgument Special
highlight default link stapConditional PreCondit
highlight default link stapEscape SpecialChar
highlight default link stapFormat SpecialChar
highlight default link stapString String
highlight default link stapComment Comment

let b:current_syntax = 'stap'
