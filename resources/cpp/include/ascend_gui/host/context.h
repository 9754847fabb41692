// The contexts that TilingFunc, TilingParse, InferShape and InferDataType are given.
#pragma once

#include <cstring>
#include <new>

#include "ascend_gui/host/platform.h"
#include "ascend_gui/host/tensors.h"

namespace gert {

struct AnchorInstanceInfo {
    size_t start, count;
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

// The inputs or the outputs of a case. A port of the definition holds no tensor, one, or a list of them.
struct Ports {
    std::vector<Tensor> tensors;
    std::vector<AnchorInstanceInfo> ports;

    const Tensor* At(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
    const AnchorInstanceInfo* Port(size_t port) const { return port < ports.size() ? &ports[port] : nullptr; }
    const Tensor* In(size_t port, size_t member = 0) const
    {
        return Port(port) && member < ports[port].count ? At(ports[port].start + member) : nullptr;
    }
};

struct ComputeNodeInfo {
    using Index = ascend_gui::host::Index;
    std::string op_type;
    Ports inputs, outputs;
    RuntimeAttrs attrs;

    const char* GetNodeType() const { return op_type.c_str(); }
    const char* GetNodeName() const { return op_type.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return inputs.ports.size(); }
    size_t GetIrOutputsNum() const { return outputs.ports.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(Index port) const { return inputs.Port(port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(Index port) const { return outputs.Port(port); }
    const CompileTimeTensorDesc* GetInputTdInfo(Index index) const { return inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(Index index) const { return outputs.At(index); }
};

// Each fact about an input has four getters: by its place among those present, or by its port.
#define ASCEND_GUI_INPUT_GETTERS(Fact, of)                                                      \
    auto GetInput##Fact(Index index) const { return of(inputs.At(index)); }                     \
    auto GetRequiredInput##Fact(Index port) const { return of(inputs.In(port)); }               \
    auto GetOptionalInput##Fact(Index port) const { return of(inputs.In(port)); }               \
    auto GetDynamicInput##Fact(Index port, size_t member) const { return of(inputs.In(port, member)); }

class ExtendedKernelContext : public ComputeNodeInfo {
    static const CompileTimeTensorDesc* DescOf(const Tensor* tensor) { return tensor; }

public:
    ASCEND_GUI_INPUT_GETTERS(Desc, DescOf)
    ASCEND_GUI_INPUT_GETTERS(Tensor, )
    const CompileTimeTensorDesc* GetOutputDesc(Index index) const { return outputs.At(index); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(Index port) const { return inputs.Port(port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(Index port) const { return outputs.Port(port); }
};

class InferShapeContext : public ExtendedKernelContext {
    static const Shape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->GetOriginShape() : nullptr; }

public:
    ASCEND_GUI_INPUT_GETTERS(Shape, ShapeOf)
    Shape* GetOutputShape(Index index) { return const_cast<Shape*>(ShapeOf(outputs.At(index))); }
};

class InferDataTypeContext : public ExtendedKernelContext {
    static ge::DataType DtypeOf(const Tensor* tensor) { return tensor ? tensor->dtype : ge::DT_UNDEFINED; }

public:
    ASCEND_GUI_INPUT_GETTERS(DataType, DtypeOf)
    ge::DataType GetOutputDataType(Index index) const { return DtypeOf(outputs.At(index)); }
    ge::graphStatus SetOutputDataType(Index index, ge::DataType dtype)
    {
        if (!outputs.At(index)) return ge::FAILED;
        outputs.tensors[index].dtype = dtype;
        return ge::GRAPH_SUCCESS;
    }
};

template <class T>
struct Range {
    T *min = nullptr, *max = nullptr;
    T* GetMin() const { return min; }
    T* GetMax() const { return max; }
    void SetMin(T* value) { min = value; }
    void SetMax(T* value) { max = value; }
};

// Only graphs of unknown shapes use it, so functions that take it are built and never called.
struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingData {
public:
    size_t GetCapacity() const { return bytes_.size(); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_.data(); }
    template <class T>
    ge::graphStatus Append(const T& item) { return Append(&item, 1); }
    template <class T>
    ge::graphStatus Append(const T* items, size_t count)
    {
        if (size_ + sizeof(T) * count > GetCapacity()) return ge::FAILED;
        std::memcpy(&bytes_[size_], items, sizeof(T) * count);
        size_ += sizeof(T) * count;
        return ge::GRAPH_SUCCESS;
    }

private:
    std::vector<char> bytes_ = std::vector<char>(1 << 17);
    size_t size_ = 0;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    void* compile_info = nullptr;

    fe::PlatFormInfos* GetPlatformInfo() const
    {
        static fe::PlatFormInfos platform;
        return &platform;
    }
    const char* GetCompiledJson() const { return "{}"; }
    template <class T>
    T* GetCompiledInfo() const { return static_cast<T*>(compile_info); }
};

class TilingContext : public TilingParseContext {
    static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->shape : nullptr; }
    template <class T>
    static ge::graphStatus Set(T& setting, T value)
    {
        setting = value;
        return ge::GRAPH_SUCCESS;
    }

public:
    uint64_t key = 0;
    uint32_t blocks = 0, schedule_mode = 0, local_memory = 0;
    bool needs_atomic = false;
    size_t workspaces[16] = {}, workspace_count = 0;
    TilingData data;
    const char* struct_signature = "";  // holds the name of the type that GetTilingData was given

    ASCEND_GUI_INPUT_GETTERS(Shape, ShapeOf)
    const StorageShape* GetOutputShape(Index index) const { return ShapeOf(outputs.At(index)); }
    const void* GetCompileInfo() const { return compile_info; }
    template <class T>
    const T* GetCompileInfo() const { return GetCompiledInfo<T>(); }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetTilingKey(uint64_t value) { return Set(key, value); }
    ge::graphStatus SetBlockDim(uint32_t value) { return Set(blocks, value); }
    ge::graphStatus SetSimdNumBlocks(uint32_t value) { return Set(blocks, value); }
    ge::graphStatus SetScheduleMode(uint32_t value) { return Set(schedule_mode, value); }
    ge::graphStatus SetLocalMemorySize(uint32_t value) { return Set(local_memory, value); }
    ge::graphStatus SetNeedAtomic(bool value) { return Set(needs_atomic, value); }
    uint64_t GetTilingKey() const { return key; }
    uint32_t GetBlockDim() const { return blocks; }
    uint32_t GetSimdNumBlocks() const { return blocks; }
    uint32_t GetScheduleMode() const { return schedule_mode; }
    uint32_t GetLocalMemorySize() const { return local_memory; }
    bool NeedAtomic() const { return needs_atomic; }

    size_t GetWorkspaceNum() const { return workspace_count; }
    size_t* GetWorkspaceSizes(Index count)
    {
        if (count > std::size(workspaces)) return nullptr;
        workspace_count = count;
        return workspaces;
    }
    TilingData* GetRawTilingData() { return &data; }
    template <class T>
    T* GetTilingData()
    {
        if (sizeof(T) > data.GetCapacity()) return nullptr;
        struct_signature = __PRETTY_FUNCTION__;
        data.SetDataSize(sizeof(T));
        return static_cast<T*>(data.GetData());
    }
};

}  // namespace gert
