#define VALUE 7
	.globl seven
seven:	movl $VALUE, %eax
	ret
	.section .note.GNU-stack, "", @progbits
