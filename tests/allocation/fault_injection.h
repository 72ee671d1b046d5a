// Makes one allocation fail, whichever thread or library asks for it. AddressSanitizer finds what
// the failure leaks or corrupts.
#pragma once

// Makes the `nth` allocation from now fail, counting from 1, and discards standard error.
void fault_injection_begin(long nth);

// Returns whether that allocation was reached.
bool fault_injection_end(void);
