# What code for MSVC expects of Visual Studio's static runtime.
.globl __chkstk, _fltused, "??_7type_info@@6B@"
__chkstk: jmp ___chkstk_ms
.data
_fltused: .long 0
"??_7type_info@@6B@": .quad 0
