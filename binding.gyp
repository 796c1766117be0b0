{
  # The sources and flags, which CMakeLists.txt reads too. ALP decodes with two separately rounded multiplications, so
  # nothing may fuse floating-point operations.
  "includes": ["native/build.json"],
  "target_defaults": {
    "include_dirs": ["native"],
    "cflags": ["-fPIC", "<@(common_flags)", "-fomit-frame-pointer", "-Wno-psabi"],
    "cflags!": ["-fno-omit-frame-pointer"],
    "cflags_cc": ["-std=gnu++23"],
    # Node's own -std flag would come later on the command line, and override that one.
    "cflags_cc/": [["exclude", "^-std="], ["include", "^-std=.*23$"]],
    "xcode_settings": { "OTHER_CFLAGS": ["<@(common_flags)"], "CLANG_CXX_LANGUAGE_STANDARD": "gnu++23" },
    # The kernels use the vector extensions of GCC and Clang, which Microsoft's own compiler lacks.
    "msbuild_toolset": "ClangCL",
    "msvs_settings": {
      "VCCLCompilerTool": {
        "AdditionalOptions": ["/clang:-std=c++23", "/clang:-ffp-contract=off", "/clang:-fno-strict-aliasing"]
      }
    }
  },
  "targets": [
    {
      "target_name": "lanepack",
      "sources": ["<@(baseline)"],
      "defines": ["<@(addon_defines)"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "conditions": [
        ["target_arch=='x64'", { "dependencies": ["<@(x64_isas)"] }],
        ["target_arch=='arm64'", { "dependencies": ["<@(arm64_isas)"] }],
        # Outlined atomics would link a static initializer of libgcc, which detects the CPU.
        ["OS=='linux' and target_arch=='arm64'", { "cflags": ["-mno-outline-atomics"] }],
        # scripts/prebuild.ts adds a static libstdc++, which not every toolchain has.
        ["OS=='linux'", { "ldflags": ["-static-libgcc", "-Wl,--as-needed"] }]
      ]
    }
  ],
  # Each instruction set is a library of its own, because only its one source may be compiled with its flags.
  "conditions": [
    ["target_arch=='x64'", {
      "targets": [
        {
          "target_name": "avx2",
          "type": "static_library",
          "sources": ["native/isa/avx2.cc"],
          "variables": { "win_delay_load_hook": "false" },
          "cflags": ["<@(avx2_flags)"],
          "xcode_settings": { "OTHER_CFLAGS": ["<@(avx2_flags)"] },
          "msvs_settings": { "VCCLCompilerTool": { "AdditionalOptions": ["<@(avx2_flags)"] } }
        },
        {
          "target_name": "avx512",
          "type": "static_library",
          "sources": ["native/isa/avx512.cc"],
          "variables": { "win_delay_load_hook": "false" },
          "cflags": ["<@(avx512_flags)"],
          "xcode_settings": { "OTHER_CFLAGS": ["<@(avx512_flags)"] },
          "msvs_settings": { "VCCLCompilerTool": { "AdditionalOptions": ["<@(avx512_flags)"] } }
        }
      ]
    }],
    ["target_arch=='arm64'", {
      "targets": [
        {
          "target_name": "neon",
          "type": "static_library",
          "sources": ["native/isa/neon.cc"],
          "variables": { "win_delay_load_hook": "false" },
          "cflags": ["<@(neon_flags)"],
          "msvs_settings": { "VCCLCompilerTool": { "AdditionalOptions": ["<@(neon_flags)"] } }
        }
      ]
    }]
  ]
}
