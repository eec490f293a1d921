#include "functions/if_exists.h"

#include "base/error.h"

namespace datanotes {

IfExists IfExistsOf(const Arguments& arguments) {
  if (!arguments.Flag("replace")) {
    return arguments.Flag("if_not_exists") ? IfExists::kSkip : IfExists::kRefuse;
  }
  if (arguments.Flag("if_not_exists")) {
    Fail(Code::kInvalid, "'replace' and 'if_not_exists' contradict each other; give only one");
  }
  return IfExists::kReplace;
}

Operation MakeTable(Edits& edits, const Arguments& arguments, const std::string& op,
                    const QualifiedName& name, const std::function<Operation()>& make) {
  const IfExists if_exists = IfExistsOf(arguments);
  const Table* old = edits.before().schema().FindTable(name.Full());
  if (old == nullptr || if_exists == IfExists::kRefuse) return make();
  if (if_exists == IfExists::kSkip) return Skipped(op);
  return ReplaceTable(edits, *old, op == "adopt_rows", make);
}

}  // namespace datanotes
