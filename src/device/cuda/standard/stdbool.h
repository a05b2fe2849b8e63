// For NVRTC, which has no standard headers. C++ has bool, true and false already.
#pragma once
