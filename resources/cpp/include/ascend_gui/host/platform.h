// What host code can learn about the chip. The answers are in ascend_gui/cpp/project/platform.py.
#pragma once

#include <map>

#include "ascend_gui/host/link.h"

enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003 = 3003, DAV_3102 = 3102,
    DAV_3113 = 3113, DAV_3510 = 3510, DAV_5102 = 5102, DAV_RESV = 0xFFFF
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

class PlatFormInfos {
public:
    using Place = ascend_gui::host::Place;
    uint32_t GetCoreNum() const { return GetCoreNumByType("VectorCore"); }
    uint32_t GetCoreNumByType(const std::string& type) const;
    void GetLocalMemSize(LocalMemType memory, uint64_t& size, Place place = {}) const;
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(section, key, value);
    }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_55, AS31XM1,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, KIRINX90 = 20, KIRIN9030,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    using Place = ascend_gui::host::Place;
    explicit PlatformAscendC(const fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return Fact("GetCoreNumAiv"); }
    uint32_t GetCoreNumAic() const { return Fact("GetCoreNumAic"); }
    uint32_t GetCoreNumAiv() const { return Fact("GetCoreNumAiv"); }
    uint32_t GetCoreNumVector() const { return Fact("GetCoreNumVector"); }
    uint32_t GetVecRegLen() const { return Fact("GetVecRegLen"); }
    uint32_t GetLibApiWorkSpaceSize() const { return Fact("GetLibApiWorkSpaceSize"); }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return Fact("GetResGroupWorkSpaceSize"); }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return Fact("GetResGroupWorkSpaceSize"); }
    SocVersion GetSocVersion() const { return SocVersion(Fact("GetSocVersion")); }
    NpuArch GetCurNpuArch() const { return NpuArch(Fact("GetCurNpuArch")); }
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << int(size); }
    template <class Size>  // size_t is uint64_t on Linux only
    void GetCoreMemSize(CoreMemType memory, Size& size, Place place = {}) const
    {
        size = Fact("GetCoreMemSize", {memory, place}) - (memory == CoreMemType::UB ? reserved_ : 0);
    }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        return Fact("CalcTschNumBlocks", {slices, cubes, vectors});
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }

private:
    static int64_t Fact(const char* name, std::initializer_list<ascend_gui::host::Json> arguments = {})
    {
        return ascend_gui::host::Ask(name, arguments).Number();
    }

    uint64_t reserved_ = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc
