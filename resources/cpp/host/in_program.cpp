// Carries the calls of host code to Python in a program that has its own main().

#include "ascend_gui/host/link.h"
#include "ascend_gui/runtime.h"

namespace ascend_gui::host {

Reply Ask(const char* name, std::initializer_list<Json> arguments)
{
    return Reply(request("host call", Json::List({name, Json::List(arguments)}).text.c_str()));
}

void Tell(const char* name, std::initializer_list<Json> arguments) { Ask(name, arguments); }

}  // namespace ascend_gui::host
