// Tiling structs of the macro form. Each reports its fields, from which Python writes the kernel's struct.
#pragma once

#include <cstring>

#include "ascend_gui/host/link.h"

namespace ascend_gui::host {

// Tells Python of each struct that is constructed while `construct` runs.
void RegisterTilingStruct(const char* op_type, const char* name, void (*construct)());
extern bool is_noting_fields;
[[noreturn]] void Stop(const char* reason, Place place);

// A number as NumPy spells it, or a struct's name.
template <class T>
std::string FieldType()
{
    const char* kind = std::is_floating_point_v<T> ? "float" : std::is_unsigned_v<T> ? "uint" : "int";
    if constexpr (std::is_class_v<T>) return T::kStructName;
    else if constexpr (std::is_same_v<T, bool>) return "bool";
    else return kind + std::to_string(8 * sizeof(T));
}

template <class T>
T Field(const char* owner, const char* name, size_t count, Place place)
{
    if (is_noting_fields) Tell("field", {owner, name, FieldType<T>(), count, place});
    return T();
}

// SetDataPtr keeps a struct in a buffer. Here it is copied there when it ends, or when TilingFunc does.
void BindStruct(const void* fields, size_t size, void* buffer);
void SaveBoundStruct(const void* ending = nullptr);

template <class Struct>
struct TilingDef {
    ~TilingDef() { SaveBoundStruct(this); }
    void SetDataPtr(void* buffer) { BindStruct(this, GetDataSize(), buffer); }
    size_t GetDataSize() const { return std::is_empty_v<Struct> ? 0 : sizeof(Struct); }
    void SaveToBuffer(void* buffer, size_t capacity, Place place = {}) const
    {
        last_place = place;
        if (capacity < GetDataSize()) Stop("small buffer", place);
        std::memcpy(buffer, static_cast<const Struct*>(this), GetDataSize());
    }
};

}  // namespace ascend_gui::host

#define BEGIN_TILING_DATA_DEF(name)                            \
    class name : public ::ascend_gui::host::TilingDef<name> {  \
    public:                                                    \
        static constexpr const char* kStructName = #name;
#define END_TILING_DATA_DEF };

// The value that a field starts with. `count` is 0 unless it is an array.
#define ASCEND_GUI_FIELD(type, name, count) \
    ::ascend_gui::host::Field<type>(kStructName, #name, count, {__FILE__, __LINE__})

#define TILING_DATA_FIELD_DEF(type, name)            \
    type name##_ = ASCEND_GUI_FIELD(type, name, 0);  \
    void set_##name(type value) { name##_ = value; } \
    type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                         \
    type name##_[count] = {ASCEND_GUI_FIELD(type, name, count)};                             \
    void set_##name(const type* values) { std::memmove(name##_, values, sizeof(name##_)); }  \
    type* get_##name() const { return const_cast<type*>(name##_); }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name = ASCEND_GUI_FIELD(type, name, 0);

#define REGISTER_TILING_DATA_CLASS(op_type, name) \
    ASCEND_GUI_AT_START(::ascend_gui::host::RegisterTilingStruct(#op_type, #name, [] { name(); }))
