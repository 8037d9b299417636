/* Rust's standard library takes random bytes from bcryptprimitives.dll, which Wine has only from version 8.14 on. */

#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
