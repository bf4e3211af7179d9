#pragma once

// Marks what the shared library exports.
#if defined(_WIN32)
#if defined(CLHONE_EXPORTS)
#define CLHONE_API __declspec(dllexport)
#else
#define CLHONE_API
#endif
#else
#define CLHONE_API __attribute__((visibility("default")))
#endif
