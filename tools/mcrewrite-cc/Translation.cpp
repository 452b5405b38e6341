// Most of clang's options end up in the IR, as attributes and module flags. The tables list the rest, those
// that clang 22 hands straight to the code generator: each has a spelling for llc or is an obstacle.
#include "Translation.h"

#include <algorithm>

namespace mcr::cc {
namespace {

/// A name that ends in `=` takes the rest of its word, and one that ends in a space takes the next word. The
/// value is appended to llc's spelling.
struct Spelling {
  std::string_view clang, llc;
};

constexpr Spelling kForBothRuns[] = {
    {"-target-cpu ", "-mcpu="},
    {"-target-abi ", "-target-abi="},
    {"-mfloat-abi ", "-float-abi="},
    {"-meabi ", "-meabi="},
    {"-mthread-model ", "-thread-model="},
    {"-mcmodel=", "-code-model="},
    {"-mlarge-data-threshold=", "-large-data-threshold="},
    {"-mlimit-float-precision ", "-limit-float-precision="},
    {"-mtls-size=", "-tls-size="},
    {"-femulated-tls", "-emulated-tls"},
    {"-enable-tlsdesc", "-enable-tlsdesc"},
    {"-exception-model=", "-exception-model="},
    {"-ffp-contract=fast", "-fp-contract=fast"},
    {"-ffunction-sections", "-function-sections"},
    {"-fdata-sections", "-data-sections"},
    {"-fno-unique-section-names", "-unique-section-names=false"},
    {"-fseparate-named-sections", "-separate-named-sections"},
    {"-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"},
    {"-fno-use-init-array", "-use-ctors"},
    {"-fforce-dwarf-frame", "-force-dwarf-frame-section"},
    {"-debugger-tuning=", "-debugger-tune="},
    {"-gstrict-dwarf", "-strict-dwarf"},
    {"-gdwarf64", "-dwarf64"},
    {"-no-integrated-as", "-no-integrated-as"},
    {"-mllvm ", ""},
};

constexpr Spelling kForOutput[] = {
    {"-I ", "-I="},
    {"-internal-isystem ", "-I="},
    {"-isystem ", "-I="},
    {"-iquote ", "-I="},
    {"-faddrsig", "-addrsig"},
    {"-falign-loops=", "-align-loops="},
    {"-fbinutils-version=", "-binutils-version="},
    {"-fstack-size-section", "-stack-size-section"},
    {"-split-dwarf-file ", "-split-dwarf-file="},
    {"-split-dwarf-output ", "-split-dwarf-output="},
    {"-fno-dwarf-directory-asm", "-dwarf-directory=false"},
    {"-femit-dwarf-unwind=", "-emit-dwarf-unwind="},
    {"-fno-verbose-asm", "-asm-verbose=false"},
    {"-fno-preserve-as-comments", "-preserve-as-comments=false"},
    {"--output-asm-variant=", "-output-asm-variant="},
    {"-mregnames", "-ppc-asm-full-reg-names"},
    {"-mrelax-all", "-mc-relax-all"},
    {"-mrelax-relocations=no", "-x86-relax-relocations=false"},
    {"-msse2avx", "-x86-sse2avx"},
    {"-msave-temp-labels", "-save-temp-labels"},
    {"-massembler-no-warn", "-no-warn"},
    {"--crel", "-crel"},
    {"--gsframe", "-gsframe"},
};

/// Prefixes of options that llc lacks, or whose work lies in the passes that mcrewrite replaces.
constexpr std::string_view kObstacles[] = {"-flto=",
                                           "-fembed-bitcode=",
                                           "-fthinlto-index=",
                                           "-fbasic-block-",
                                           "-fsplit-machine-functions",
                                           "-fpartition-static-data-sections",
                                           "-fexperimental-call-graph-section",
                                           "-fexperimental-sanitize-metadata",
                                           "-fpseudo-probe-for-profiling",
                                           "-fxray-instrument",
                                           "-fjmc",
                                           "-fms-hotpatch",
                                           "-fveclib=",
                                           "-fpass-plugin=",
                                           "-fwarn-stack-size=",
                                           "-stack-usage-file",
                                           "-opt-record-file",
                                           "-mmapsyms=",
                                           "--compress-debug-sections="};

/// Options whose value is the user's own text, and so might look like an option.
constexpr std::string_view kTakingAnyText[] = {"-D",
                                               "-U",
                                               "-MT",
                                               "-o",
                                               "-include",
                                               "-main-file-name",
                                               "-dependency-file",
                                               "-dwarf-debug-flags",
                                               "-record-command-line"};

bool isCodeAction(std::string_view word) { return word == "-emit-obj" || word == "-S"; }

class Translator {
public:
  explicit Translator(const Command& job) : job_(job) {}

  std::optional<Translation> run() {
    result_.source = job_.back();
    result_.output = outputOf(job_);
    for (at_ = 2; at_ + 1 < job_.size(); ++at_)
      readOption();
    if (!generatesCode_)
      return std::nullopt;
    result_.llcOptions.push_back("-relocation-model=" + result_.relocationModel);
    result_.llcOptions.push_back(std::string("-O") + result_.optimisation);
    return std::move(result_);
  }

private:
  /// The value of the option at hand, if it is `name`. Moves past a value that is a word of its own.
  std::optional<std::string> match(std::string_view name) {
    const std::string& word = job_[at_];
    if (name.ends_with(' '))
      return word == name.substr(0, name.size() - 1) ? std::optional(job_[++at_]) : std::nullopt;
    if (name.ends_with('=') ? word.starts_with(name) : word == name)
      return word.substr(name.size());
    return std::nullopt;
  }

  template <class Table>
  bool respell(const Table& table, Command& into) {
    return std::ranges::any_of(table, [&](const Spelling& spelling) {
      const std::optional<std::string> value = match(spelling.clang);
      if (value)
        into.push_back(std::string(spelling.llc) + *value);
      return value.has_value();
    });
  }

  void readOption() {
    const std::string& word = job_[at_];
    if (respell(kForBothRuns, result_.llcOptions) || respell(kForOutput, result_.llcOutputOptions))
      return;
    if (std::ranges::count(kTakingAnyText, word) != 0) {
      ++at_;
    } else if (isCodeAction(word)) {
      generatesCode_ = true;
      result_.wantsAssembly = word == "-S";
    } else if (word.starts_with("-O")) {
      result_.optimisation = levelOf(word.substr(2));
    } else if (const std::optional<std::string> triple = match("-triple ")) {
      result_.triple = *triple;
    } else if (const std::optional<std::string> model = match("-mrelocation-model ")) {
      result_.relocationModel = *model;
    } else if (const std::optional<std::string> feature = match("-target-feature ")) {
      result_.features += (result_.features.empty() ? "" : ",") + *feature;
    } else if (std::ranges::any_of(kObstacles,
                                   [&](std::string_view prefix) { return word.starts_with(prefix); })) {
      result_.obstacle = "llc and mcrewrite cannot honour " + word;
      generatesCode_ |= word.starts_with("-flto=") && std::ranges::count(job_, "-emit-llvm-bc") != 0;
    }
  }

  static char levelOf(const std::string& level) {
    if (level == "s" || level == "z")
      return '2';
    if (level.empty() || level == "g")
      return '1';
    return level == "fast" ? '3' : std::min(level[0], '3');
  }

  const Command& job_;
  std::size_t at_ = 0;
  bool generatesCode_ = false;
  Translation result_;
};

} // namespace

std::optional<Translation> translate(const Command& job) {
  if (job.size() < 3 || job[1] != "-cc1")
    return std::nullopt;
  return Translator(job).run();
}

Command bitcodeJob(Command job, const std::string& path) {
  *std::ranges::find_if(job, isCodeAction) = "-emit-llvm-bc";
  // The order of uses steers the code generator's ties. The last `-o` counts.
  job.insert(job.end() - 1, {"-emit-llvm-uselists", "-o", path});
  return job;
}

} // namespace mcr::cc
