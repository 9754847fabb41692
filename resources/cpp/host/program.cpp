// The main() of an operator's host half. It reports what the project registered, then answers case after case.
//
// Messages to Python are lines of JSON after a separator byte, among whatever the user's code prints.

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "ascend_gui/host/op_log.h"

namespace ascend_gui::host {
namespace {

// A thread reads Python's lines, so that even an endless loop ends when Python has gone.
class Inbox {
public:
    Inbox() { std::thread([this] { Fill(); }).detach(); }

    Reply Take()
    {
        std::unique_lock<std::mutex> lock(mutex_);
        arrived_.wait(lock, [&] { return !lines_.empty(); });
        Reply reply(std::move(lines_.front()));
        lines_.pop_front();
        return reply;
    }

private:
    void Fill()
    {
        for (std::string line; std::getline(std::cin, line); arrived_.notify_one()) {
            std::lock_guard<std::mutex> lock(mutex_);
            lines_.push_back(line);
        }
        std::_Exit(0);
    }

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::string> lines_;
};

Reply Receive()
{
    static Inbox& inbox = *new Inbox;
    return inbox.Take();
}

}  // namespace

Reply Ask(const char* name, std::initializer_list<Json> arguments)
{
    Tell(name, arguments);
    return Receive();
}

void Tell(const char* name, std::initializer_list<Json> arguments)
{
    std::printf("\x1e[\"%s\",%s]\n", name, Json::List(arguments).text.c_str());
    std::fflush(stdout);
}

}  // namespace ascend_gui::host

using namespace ascend_gui::host;

namespace {

void ReadShape(Reply& line, gert::Shape& shape)
{
    for (auto rank = line.Number(); rank--;) shape.AppendDim(line.Number());
}

void ReadPorts(Reply& line, gert::Ports& side)
{
    for (auto ports = line.Number(); ports--;) {
        side.ports.push_back({side.tensors.size(), static_cast<size_t>(line.Number())});
        for (auto members = side.ports.back().count; members--;) {
            gert::Tensor tensor;
            tensor.number = side.tensors.size();
            tensor.dtype = ge::DataType(line.Number());
            tensor.format = {ge::Format(line.Number()), ge::Format(line.Number())};
            ReadShape(line, tensor.shape.MutableOriginShape());
            ReadShape(line, tensor.shape.MutableStorageShape());
            side.tensors.push_back(tensor);
        }
    }
}

template <class Context>
Context ReadCase(Reply& line, const std::string& op_type)
{
    Context context;
    context.op_type = op_type;
    ReadPorts(line, context.inputs);
    ReadPorts(line, context.outputs);
    for (auto count = line.Number(); count--;) {
        std::string bytes = line.Bytes();
        context.attrs.values.emplace_back(bytes.begin(), bytes.end());
    }
    return context;
}

// Whether the user's function exists and succeeded. If not, Python has been told.
template <class Context, class Given>
bool Call(const char* name, ge::graphStatus (*function)(Context*), Given& context)
{
    last_place = last_failure = {"", 0};
    if (!function) return Tell("missing", {}), false;
    Tell("calling", {name});
    ge::graphStatus status = function(&context);
    if (status != ge::GRAPH_SUCCESS) Tell("refused", {status == ge::FAILED ? last_failure : Place("", 0)});
    return status == ge::GRAPH_SUCCESS;
}

void Tile(const gert::OpImplRegisterV2& functions, gert::TilingContext context)
{
    if (functions.parse) {
        context.compile_info = functions.new_compile_info();
        if (!Call("TilingParse", functions.parse, context)) return;
    }
    bool is_done = Call("TilingFunc", functions.tiling, context);
    SaveBoundStruct();
    if (!is_done) return;
    gert::TilingData& data = context.data;
    std::vector<size_t> workspaces(context.workspaces, context.workspaces + context.workspace_count);
    Json bytes = Json::Bytes(data.GetData(), std::min(data.GetDataSize(), data.GetCapacity()));
    Tell("done", {context.key, context.blocks, workspaces, bytes, context.struct_signature, context.needs_atomic});
}

template <class Context>
void Infer(const char* name, ge::graphStatus (*function)(Context*), Context context)
{
    if (!Call(name, function, context)) return;
    Json shapes = Json::List({}), dtypes = Json::List({});
    for (const gert::Tensor& output : context.outputs.tensors) {
        shapes.Append(output.GetOriginShape().Dims());
        dtypes.Append(ge::TypeUtils::DataTypeToSerialString(output.dtype));
    }
    Tell("done", {shapes, dtypes});
}

void StopAtCrashes()
{
    for (int signal : {SIGSEGV, SIGFPE, SIGILL, SIGABRT}) std::signal(signal, [](int) { Stop("crash", last_place); });
    std::set_terminate([] {
        try {
            if (auto error = std::current_exception()) std::rethrow_exception(error);
        } catch (const std::exception& error) {
            Log(DLOG_ERROR, last_place, "%s", error.what());
        } catch (...) {
        }
        Stop("exception", last_place);
    });
}

}  // namespace

// The compiler's checks call these, with a record that begins with the file and the line.
extern "C" void __ubsan_handle_divrem_overflow(Place* place) { Stop("division", *place); }
extern "C" void __ubsan_handle_type_mismatch_v1(Place* place) { Stop("null", *place); }

int main()
{
    StopAtCrashes();
#define NUMBERED(name, number, ...) Json::List({#name, number}),
    Tell("names", {ASCEND_GUI_DTYPES(NUMBERED) ASCEND_GUI_FORMATS(NUMBERED)});
    for (auto report : ops::Definitions()) report();
    Tell("done", {});
    for (;;) {
        Reply line = Receive();
        std::string function = line.Bytes(), op_type = line.Bytes();
        const auto& functions = gert::OpImplRegisterV2::Of(op_type);
        if (function == "TilingFunc") Tile(functions, ReadCase<gert::TilingContext>(line, op_type));
        else if (function == "InferShape")
            Infer("InferShape", functions.infer_shape, ReadCase<gert::InferShapeContext>(line, op_type));
        else Infer("InferDataType", functions.infer_dtype, ReadCase<gert::InferDataTypeContext>(line, op_type));
    }
}
