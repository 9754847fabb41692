// Shapes, strides and coordinates as nested tuples. They only describe, so they are plain C++.
#pragma once

namespace AscendC {

template <typename... Parts> using Shape = std::tuple<Parts...>;
template <typename... Parts> using Stride = std::tuple<Parts...>;
template <typename... Parts> using Coord = std::tuple<Parts...>;
template <typename... Parts> constexpr Shape<Parts...> MakeShape(const Parts&... parts) { return {parts...}; }
template <typename... Parts> constexpr Stride<Parts...> MakeStride(const Parts&... parts) { return {parts...}; }
template <typename... Parts> constexpr Coord<Parts...> MakeCoord(const Parts&... parts) { return {parts...}; }

}  // namespace AscendC

namespace ascend_gui {

template <typename Sizes>
constexpr int64_t product_of(const Sizes& sizes) {
    if constexpr (AscendC::Std::is_tuple_v<Sizes>) {
        return std::apply([](const auto&... parts) { return (int64_t(1) * ... * product_of(parts)); }, sizes);
    } else {
        return sizes;
    }
}

// One number for several axes is spread over them, the first axis fastest.
template <size_t axis = 0, typename Place, typename Sizes, typename Steps>
constexpr int64_t offset_of(const Place& place, const Sizes& sizes, const Steps& steps) {
    if constexpr (!AscendC::Std::is_tuple_v<Sizes>) {
        return int64_t(place) * int64_t(steps);
    } else if constexpr (axis == std::tuple_size_v<Sizes>) {
        return 0;
    } else if constexpr (AscendC::Std::is_tuple_v<Place>) {
        return offset_of(std::get<axis>(place), std::get<axis>(sizes), std::get<axis>(steps)) + offset_of<axis + 1>(place, sizes, steps);
    } else {
        int64_t size = product_of(std::get<axis>(sizes)), own = axis + 1 < std::tuple_size_v<Sizes> ? place % size : int64_t(place);
        return offset_of(own, std::get<axis>(sizes), std::get<axis>(steps)) + offset_of<axis + 1>(int64_t(place) / size, sizes, steps);
    }
}

template <size_t first, size_t... rest, typename Whole>
constexpr auto part_of(const Whole& whole) {
    if constexpr (sizeof...(rest) == 0) return std::get<first>(whole);
    else return part_of<rest...>(std::get<first>(whole));
}

}  // namespace ascend_gui

namespace AscendC {

template <typename Sizes, typename Steps>
struct Layout {
    constexpr Layout(const Sizes& sizes = {}, const Steps& steps = {}) : sizes(sizes), steps(steps) {}
    constexpr const Layout& layout() const { return *this; }
    constexpr Sizes GetShape() const { return sizes; }
    constexpr Steps GetStride() const { return steps; }
    template <size_t first, size_t... path> constexpr auto GetShape() const { return ascend_gui::part_of<first, path...>(sizes); }
    template <size_t first, size_t... path> constexpr auto GetStride() const { return ascend_gui::part_of<first, path...>(steps); }
    constexpr int64_t GetSize() const { return ascend_gui::product_of(sizes); }
    template <typename Place>
    constexpr int64_t operator()(const Place& place) const { return ascend_gui::offset_of(place, sizes, steps); }
    Sizes sizes;
    Steps steps;
};

template <typename> struct is_layout : std::false_type {};
template <typename Sizes, typename Steps> struct is_layout<Layout<Sizes, Steps>> : std::true_type {};
template <typename T> constexpr bool is_layout_v = is_layout<T>::value;

template <typename Sizes, typename Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& sizes, const Steps& steps) { return {sizes, steps}; }
template <typename Place, typename Sizes, typename Steps>
constexpr int64_t Crd2Idx(const Place& place, const Sizes& sizes, const Steps& steps) { return ascend_gui::offset_of(place, sizes, steps); }
template <typename Place, typename Sizes, typename Steps>
constexpr int64_t Crd2Idx(const Place& place, const Layout<Sizes, Steps>& layout) { return layout(place); }

// As the argument of a tensor it stands for its element type.
template <typename T, TPosition position = TPosition::GM, typename Kind = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = Kind;
    static constexpr TPosition tPos = position;
    static constexpr uint32_t size() { return Kind().GetSize(); }
    constexpr TensorTrait(const Kind& layout = {}) : layout(layout) {}
    constexpr const Kind& GetLayout() const { return layout; }
    constexpr void SetLayout(const Kind& other) { layout = other; }
    Kind layout;
};
template <typename T, TPosition position, typename Kind>
constexpr TensorTrait<T, position, Kind> MakeTensorTrait(const Kind& layout) { return layout; }
template <typename T>
struct is_tensorTrait : std::bool_constant<!std::is_same_v<PrimT<T>, T>> {};
template <typename T> constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

template <typename Source, typename Target>
struct TransDataParams {
    Source srcLayout;
    Target dstLayout;
};

}  // namespace AscendC

namespace ascend_gui {

template <typename T, AscendC::TPosition position, typename Kind>
struct ElementOf<AscendC::TensorTrait<T, position, Kind>> { using type = T; };

// Of the two layouts of a TransData, the sizes of the one with five axes.
struct Ncdhw {
    template <typename Params>
    Ncdhw(const Params& params) { take(params.srcLayout.sizes), take(params.dstLayout.sizes); }
    template <typename... Parts>
    void take(const std::tuple<Parts...>& sizes) {
        if constexpr (sizeof...(Parts) == 5) std::apply([this](auto... parts) { int axis = 0; ((at[axis++] = parts), ...); }, sizes);
    }
    int64_t operator[](int axis) const { return at[axis]; }
    int64_t at[5] = {};
};

}  // namespace ascend_gui
