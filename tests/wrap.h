/* For the test builds. `WRAPS(f)` declares __wrap_f, which then gets the program's calls to f from other files, and
 * __real_f. The makefile finds such functions and tells the linker. */
#pragma once

// NOLINTNEXTLINE(bugprone-macro-parentheses): the names are declared here
#define WRAPS(name) typeof(name) __wrap_##name, __real_##name
