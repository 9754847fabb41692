// How an operator's host code talks to Python. What a call means is written there, in ascend_gui/cpp/project.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

namespace ascend_gui::host {

// As a default argument, the caller's line.
struct Place {
    const char* file;
    int line;
    constexpr Place(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
};

// The last line of the user's that called us, which is all that most crashes leave behind.
extern Place last_place;

// An index that also notes where it was given.
struct Index {
    size_t value;
    Index(size_t value, Place place = {}) : value(value) { last_place = place; }
    operator size_t() const { return value; }
};

struct Json {
    std::string text;

    Json(const char* string);
    Json(const std::string& string) : Json(string.c_str()) {}
    Json(Place place) : Json(List({place.file, place.line})) {}
    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    Json(T number)
    {
        if constexpr (std::is_floating_point_v<T>) text = Real(number, sizeof(T) == sizeof(float));
        else if constexpr (std::is_same_v<T, bool>) text = number ? "true" : "false";
        else if constexpr (std::is_unsigned_v<T>) text = std::to_string(static_cast<unsigned long long>(number));
        else text = std::to_string(static_cast<long long>(number));
    }
    template <class T>
    Json(const std::vector<T>& items) : text("[]")
    {
        for (const T& item : items) Append(item);
    }

    static Json List(std::initializer_list<Json> items);
    static Json Bytes(const void* data, size_t size);
    void Append(const Json& item);

private:
    static std::string Real(double number, bool is_float);
};

// A line from Python: integers, and bytes in hexadecimal. They are read in order.
class Reply {
public:
    explicit Reply(std::string line) : line_(std::move(line)) {}
    int64_t Number();
    std::string Bytes();

private:
    std::string line_;
    size_t position_ = 0;
};

void Tell(const char* name, std::initializer_list<Json> arguments);

// Calls the Python function that has `@host_call(name)`.
Reply Ask(const char* name, std::initializer_list<Json> arguments = {});

// Runs a function before main(), as the macros that register something must.
struct AtStart {
    template <class Function>
    AtStart(Function function) { function(); }
};

}  // namespace ascend_gui::host

#define ASCEND_GUI_PASTE(a, b) a##b
#define ASCEND_GUI_NUMBERED(name, number) ASCEND_GUI_PASTE(name, number)
#define ASCEND_GUI_UNIQUE ASCEND_GUI_NUMBERED(ascend_gui_registered_, __COUNTER__)
#define ASCEND_GUI_AT_START(...) static const ::ascend_gui::host::AtStart ASCEND_GUI_UNIQUE([] { __VA_ARGS__; });
