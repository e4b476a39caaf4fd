# llama-cpp-python compiles llama.cpp's helper library and never uses it. That is most of its build.
set(LLAMA_BUILD_COMMON OFF)
