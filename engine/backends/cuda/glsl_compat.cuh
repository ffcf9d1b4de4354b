// The CUDA meaning of the GLSL subset (docs/glsl-subset.md). translate.py rewrites the few things
// that C++ cannot parse; everything else is here. NVRTC has no standard library.

namespace glsl {

#define INLINE __forceinline__

using uint = unsigned int;

// ---- Vectors, with std430's alignment, except that a vec3 is packed

template <class T, int N> struct components;
template <class T> struct alignas(2 * sizeof(T)) components<T, 2> {
    union { T at[2]; struct { T x, y; }; struct { T r, g; }; };
};
template <class T> struct components<T, 3> {
    union { T at[3]; struct { T x, y, z; }; struct { T r, g, b; }; };
};
template <class T> struct alignas(4 * sizeof(T)) components<T, 4> {
    union { T at[4]; struct { T x, y, z, w; }; struct { T r, g, b, a; }; };
};

template <class T, int N> struct vec;

// How many components a value has: 1 for a scalar, and 0 for what is neither scalar nor vector.
template <class T> constexpr int width = 0;
template <> constexpr int width<bool> = 1;
template <> constexpr int width<int> = 1;
template <> constexpr int width<uint> = 1;
template <> constexpr int width<float> = 1;
template <class T, int N> constexpr int width<vec<T, N>> = N;

template <class T> concept scalar = width<T> == 1;
template <class A, class B> concept operands = width<A> * width<B> > 1;

// GLSL converts int to uint, and either to float, unasked.
template <class From, class To> constexpr bool widens = false;
template <> constexpr bool widens<int, uint> = true;
template <> constexpr bool widens<int, float> = true;
template <> constexpr bool widens<uint, float> = true;

// A scalar stands for a vector of copies of itself.
template <scalar T> INLINE constexpr T part(T value, int) { return value; }
template <class T, int N> INLINE T part(vec<T, N> value, int i) { return value.at[i]; }

template <class T, int N, int... I> struct swizzle_target;
template <int... I> struct picks {};

template <class T, int N> struct vec : components<T, N> {
    vec() = default;

    template <class U> requires widens<U, T> INLINE vec(vec<U, N> other) { fill(0, other); }

    template <class... A> requires(sizeof...(A) > 0 && ((width<A> > 0) && ...))
    INLINE explicit(sizeof...(A) == 1) vec(A... parts) {
        constexpr int given = (width<A> + ...);
        static_assert(given == 1 || given >= N, "too few components");
        int filled = 0;
        ((fill(filled, parts, given == 1 ? N : width<A>), filled += width<A>), ...);
    }

    INLINE T& operator[](int i) { return this->at[i]; }
    INLINE T operator[](int i) const { return this->at[i]; }

    template <scalar S> INLINE explicit operator S() const { return S(this->at[0]); }

    // v.zyx is v.swizzle(picks<2, 1, 0>()), or `swizzled` on the left of an assignment. The result
    // is const, so that any other way of writing through it is an error and is not silently lost.
    template <int... I> INLINE const vec<T, sizeof...(I)> swizzle(picks<I...>) const {
        static_assert(((I < N) && ...), "the swizzle names a missing component");
        return vec<T, sizeof...(I)>(this->at[I]...);
    }
    template <int... I> INLINE swizzle_target<T, N, I...> swizzled(picks<I...>) { return {*this}; }

  private:
    template <class A> INLINE void fill(int first, A source, int count = N) {
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (i >= first && i < first + count) this->at[i] = T(part(source, i - first));
        }
    }
};

#define EACH_OPERATOR(DO) DO(+) DO(-) DO(*) DO(/) DO(%) DO(&) DO(|) DO(^) DO(<<) DO(>>)

template <class T, int N, int... I> struct swizzle_target {
    vec<T, N>& whole;

    INLINE vec<T, sizeof...(I)> operator=(vec<T, sizeof...(I)> value) {
        int i = 0;
        ((whole.at[I] = value.at[i++]), ...);
        return value;
    }
#define UPDATE(op) \
    template <class B> INLINE auto operator op##=(B b) { \
        return *this = whole.swizzle(picks<I...>()) op b; \
    }
    EACH_OPERATOR(UPDATE)
#undef UPDATE
};

#define ALIASES(prefix, T) \
    using prefix##vec2 = vec<T, 2>; \
    using prefix##vec3 = vec<T, 3>; \
    using prefix##vec4 = vec<T, 4>;
ALIASES(, float) ALIASES(i, int) ALIASES(u, uint) ALIASES(b, bool)

// Applies a scalar function component by component. Nearly all that follows is built on it.
template <class F, class... A> INLINE constexpr auto each(F function, A... arguments) {
    constexpr int N = ((width<A> > 1 ? width<A> : 0) | ...);
    static_assert(((width<A> == 1 || width<A> == N) && ...), "the operands differ in size");
    if constexpr (N == 0) {
        return function(arguments...);
    } else {
        vec<decltype(function(part(arguments, 0)...)), N> result;
#pragma unroll
        for (int i = 0; i < N; i++) result.at[i] = function(part(arguments, i)...);
        return result;
    }
}

#define BINARY(op) \
    template <class A, class B> requires operands<A, B> INLINE auto operator op(A a, B b) { \
        return each([](auto x, auto y) { return x op y; }, a, b); \
    } \
    template <class T, int N, class B> INLINE vec<T, N>& operator op##=(vec<T, N>& a, B b) { \
        return a = a op b; \
    }
EACH_OPERATOR(BINARY)

#define UNARY(op) \
    template <class T, int N> INLINE auto operator op(vec<T, N> a) { \
        return each([](T x) { return op x; }, a); \
    }
UNARY(+) UNARY(-) UNARY(~)

// ---- Functions of each component

#define FUNCTION(name, parameters, result) \
    template <class... A> INLINE constexpr auto name(A... arguments) { \
        return each([] parameters { return result; }, arguments...); \
    }

FUNCTION(lessThan, (auto x, auto y), x < y)
FUNCTION(lessThanEqual, (auto x, auto y), x <= y)
FUNCTION(greaterThan, (auto x, auto y), x > y)
FUNCTION(greaterThanEqual, (auto x, auto y), x >= y)
FUNCTION(equal, (auto x, auto y), x == y)
FUNCTION(notEqual, (auto x, auto y), x != y)
FUNCTION(not_, (bool x), !x)

template <int N> INLINE bool any(vec<bool, N> tests) {
    bool found = false;
#pragma unroll
    for (int i = 0; i < N; i++) found |= tests.at[i];
    return found;
}
template <int N> INLINE bool all(vec<bool, N> tests) { return !any(not_(tests)); }
template <class T, class U, int N> INLINE bool operator==(vec<T, N> a, vec<U, N> b) {
    return all(equal(a, b));
}

// The hardware's approximations, which are what GL drivers use and what GLSL's precision allows.
FUNCTION(sin, (float x), __sinf(x))
FUNCTION(cos, (float x), __cosf(x))
FUNCTION(tan, (float x), __tanf(x))
FUNCTION(exp, (float x), __expf(x))
FUNCTION(log, (float x), __logf(x))
FUNCTION(exp2, (float x), exp2f(x))
FUNCTION(log2, (float x), __log2f(x))
FUNCTION(pow, (float x, float y), __powf(x, y))
FUNCTION(sqrt, (float x), sqrtf(x))
FUNCTION(inversesqrt, (float x), rsqrtf(x))
FUNCTION(asin, (float x), asinf(x))
FUNCTION(acos, (float x), acosf(x))
FUNCTION(sinh, (float x), sinhf(x))
FUNCTION(cosh, (float x), coshf(x))
FUNCTION(tanh, (float x), tanhf(x))
FUNCTION(asinh, (float x), asinhf(x))
FUNCTION(acosh, (float x), acoshf(x))
FUNCTION(atanh, (float x), atanhf(x))
FUNCTION(radians, (float x), x * 0.01745329252f)
FUNCTION(degrees, (float x), x * 57.29577951f)
// A minimax polynomial, within 2e-7. CUDA's own takes three times the instructions.
INLINE float arc_tangent(float y, float x) {
    float across = fabsf(x), up = fabsf(y);
    float slope = fminf(across, up) / fmaxf(fmaxf(across, up), 1.2e-38f), square = slope * slope;
    float sum = ((-0.0043553819f * square + 0.023040053f) * square - 0.057773476f) * square + 0.097942268f;
    sum = ((sum * square - 0.13976579f) * square + 0.19962704f) * square - 0.33331659f;
    float angle = slope + slope * square * sum;
    angle = up > across ? 1.57079633f - angle : angle;
    return copysignf(x < 0.0f ? 3.14159265f - angle : angle, y);
}
INLINE float arc_tangent(float slope) { return arc_tangent(slope, 1.0f); }
FUNCTION(atan, (auto... x), arc_tangent(x...))

template <class T> INLINE constexpr T least(T x, T y) { return y < x ? y : x; }
template <class T> INLINE constexpr T greatest(T x, T y) { return x < y ? y : x; }
template <> INLINE float least(float x, float y) { return fminf(x, y); }
template <> INLINE float greatest(float x, float y) { return fmaxf(x, y); }
FUNCTION(min, (auto x, auto y), least<decltype(x + y)>(x, y))
FUNCTION(max, (auto x, auto y), greatest<decltype(x + y)>(x, y))
FUNCTION(clamp, (auto x, auto low, auto high), min(max(x, low), high))
FUNCTION(abs, (auto x), ::abs(x))
FUNCTION(sign, (auto x), decltype(x)((x > 0) - (x < 0)))
FUNCTION(floor, (float x), floorf(x))
FUNCTION(ceil, (float x), ceilf(x))
FUNCTION(trunc, (float x), truncf(x))
FUNCTION(round, (float x), rintf(x))
FUNCTION(roundEven, (float x), rintf(x))
FUNCTION(fract, (float x), x - floorf(x))
FUNCTION(mod, (float x, float y), x - y * floorf(__fdiv_rn(x, y))) // has the sign of y, unlike fmod
FUNCTION(fma, (float x, float y, float z), fmaf(x, y, z))
FUNCTION(step, (float edge, float x), x < edge ? 0.0f : 1.0f)
FUNCTION(ldexp, (float x, int exponent), ldexpf(x, exponent))
FUNCTION(isnan, (float x), x != x)
FUNCTION(isinf, (float x), fabsf(x) > 3.402823466e38f)

INLINE float blend(float x, float y, bool choice) { return choice ? y : x; }
template <scalar S> INLINE float blend(float x, float y, S t) { return fmaf(y, t, fmaf(-x, t, x)); }
FUNCTION(mix, (float x, float y, auto t), blend(x, y, t))
INLINE float ease(float t) { return t * t * fmaf(-2.0f, t, 3.0f); }
FUNCTION(smoothstep, (float low, float high, float x), ease(__saturatef((x - low) / (high - low))))

// ---- Bits

FUNCTION(floatBitsToInt, (float x), __float_as_int(x))
FUNCTION(floatBitsToUint, (float x), __float_as_uint(x))
FUNCTION(intBitsToFloat, (int x), __int_as_float(x))
FUNCTION(uintBitsToFloat, (uint x), __uint_as_float(x))
FUNCTION(bitCount, (uint x), int(__popc(x)))
FUNCTION(findLSB, (uint x), int(__ffs(x)) - 1)
FUNCTION(findMSB, (auto x), 31 - int(__clz(x < 0 ? ~x : x)))
FUNCTION(bitfieldReverse, (auto x), decltype(x)(__brev(x)))
FUNCTION(bitfieldExtract, (auto x, int first, int count),
         count ? decltype(x)(uint(x) << (32 - first - count)) >> (32 - count) : 0)
INLINE uint bit_range(int first, int count) { return count ? ~0u >> (32 - count) << first : 0u; }
FUNCTION(bitfieldInsert, (auto x, auto bits, int first, int count),
         decltype(x)(x ^ ((x ^ uint(bits) << first) & bit_range(first, count))))

INLINE uint packHalf2x16(vec2 pair) {
    uint bits;
    asm("{ .reg .f16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y}; }"
        : "=r"(bits) : "f"(pair.x), "f"(pair.y));
    return bits;
}
INLINE vec2 unpackHalf2x16(uint bits) {
    vec2 pair;
    asm("{ .reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
        : "=f"(pair.x), "=f"(pair.y) : "r"(bits));
    return pair;
}
INLINE uint packUnorm4x8(vec4 colour) {
    uvec4 bytes = uvec4(round(clamp(colour, 0.0f, 1.0f) * 255.0f)) << uvec4(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}
INLINE vec4 unpackUnorm4x8(uint bits) { return vec4(bits >> uvec4(0, 8, 16, 24) & 255u) / 255.0f; }

// ---- Geometry

template <class A, class B> INLINE float dot(A a, B b) {
    static_assert(width<A> == width<B>, "the operands differ in size");
    float sum = float(part(a, 0)) * part(b, 0);
#pragma unroll
    for (int i = 1; i < width<A>; i++) sum = fmaf(part(a, i), part(b, i), sum);
    return sum;
}
template <class A> INLINE float length(A a) { return sqrtf(dot(a, a)); }
template <class A, class B> INLINE float distance(A a, B b) { return length(1.0f * a - b); }
template <class A> INLINE auto normalize(A a) { return a * rsqrtf(dot(a, a)); }
INLINE vec3 cross(vec3 a, vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
template <class A> INLINE A faceforward(A normal, A incident, A reference) {
    return dot(reference, incident) < 0.0f ? normal : -normal;
}
template <class A> INLINE A reflect(A incident, A normal) {
    return incident - 2.0f * dot(normal, incident) * normal;
}
template <class A> INLINE A refract(A incident, A normal, float eta) {
    float cosine = dot(normal, incident);
    float k = 1.0f - eta * eta * (1.0f - cosine * cosine);
    return k < 0.0f ? A(0.0f) : eta * incident - (eta * cosine + sqrtf(k)) * normal;
}

// ---- Square matrices, stored and indexed by column

template <int N> struct mat {
    using column = vec<float, N>;
    column columns[N];

    mat() = default;

    // Column by column, from any mixture of scalars and vectors; one scalar gives a diagonal.
    template <class... A> requires(sizeof...(A) > 0 && ((width<A> > 0) && ...))
    INLINE explicit mat(A... parts) {
        constexpr int given = (width<A> + ...);
        static_assert(given == 1 || given == N * N, "the wrong number of components");
        float flat[given];
        int filled = 0;
        auto append = [&](auto source) {
#pragma unroll
            for (int i = 0; i < width<decltype(source)>; i++) flat[filled++] = part(source, i);
        };
        (append(parts), ...);
        *this = of([&](int c, int r) { return given > 1 || c == r ? flat[(c * N + r) % given] : 0; });
    }

    template <int M> INLINE explicit mat(mat<M> other) {
        *this = of([&](int c, int r) { return c < M && r < M ? other[c][r] : float(c == r); });
    }

    template <class F> static INLINE mat of(F element) {
        mat result;
#pragma unroll
        for (int i = 0; i < N * N; i++) result[i / N][i % N] = element(i / N, i % N);
        return result;
    }

    INLINE column& operator[](int i) { return columns[i]; }
    INLINE column operator[](int i) const { return columns[i]; }

    friend INLINE column operator*(mat m, column v) {
        column sum = m[0] * v[0];
#pragma unroll
        for (int i = 1; i < N; i++) sum = fma(m[i], v[i], sum);
        return sum;
    }
    friend INLINE column operator*(column v, mat m) { return transpose(m) * v; }
    friend INLINE mat operator*(mat a, mat b) { return of([&](int c, int r) { return (a * b[c])[r]; }); }
    friend INLINE mat operator*(mat m, float s) { return of([&](int c, int r) { return m[c][r] * s; }); }
    friend INLINE mat operator+(mat a, mat b) { return of([&](int c, int r) { return a[c][r] + b[c][r]; }); }
    friend INLINE mat operator*(float s, mat m) { return m * s; }
    friend INLINE mat operator/(mat m, float s) { return m * (1.0f / s); }
    friend INLINE mat operator+(mat m, float s) { return of([&](int c, int r) { return m[c][r] + s; }); }
    friend INLINE mat operator-(mat m, float s) { return m + -s; }
    friend INLINE mat operator-(mat m) { return m * -1.0f; }
    friend INLINE mat operator-(mat a, mat b) { return a + -b; }
#define UPDATE(op) template <class B> INLINE mat& operator op##=(B b) { return *this = *this op b; }
    UPDATE(+) UPDATE(-) UPDATE(*) UPDATE(/)
};

using mat2 = mat<2>;
using mat3 = mat<3>;
using mat4 = mat<4>;

template <int N> INLINE mat<N> transpose(mat<N> m) {
    return mat<N>::of([&](int c, int r) { return m[r][c]; });
}
template <int N> INLINE mat<N> outerProduct(vec<float, N> column, vec<float, N> row) {
    return mat<N>::of([&](int c, int r) { return column[r] * row[c]; });
}
template <int N> INLINE mat<N> matrixCompMult(mat<N> a, mat<N> b) {
    return mat<N>::of([&](int c, int r) { return a[c][r] * b[c][r]; });
}
template <int N> INLINE float cofactor(mat<N> m, int column, int row) {
    auto minor = [&](int c, int r) { return m[c + (c >= column)][r + (r >= row)]; };
    float parity = (column + row) % 2 ? -1.0f : 1.0f;
    if constexpr (N == 2) return parity * minor(0, 0);
    else return parity * determinant(mat<N - 1>::of(minor));
}
template <int N> INLINE float determinant(mat<N> m) {
    float sum = 0.0f;
#pragma unroll
    for (int row = 0; row < N; row++) sum += m[0][row] * cofactor(m, 0, row);
    return sum;
}
template <int N> INLINE mat<N> inverse(mat<N> m) {
    return mat<N>::of([&](int c, int r) { return cofactor(m, r, c); }) / determinant(m);
}

// ---- Images and samplers. device.py fills these in, so the two must agree on their layout.

using handle = unsigned long long;

enum format { rgba32f, rgba16f, rgba8, r32f, r32ui };

template <format F> struct image {
    handle surface;
    ivec2 size;
};

template <class T> struct sampler {
    handle filtered; // takes coordinates from 0 to 1
    handle exact; // takes whole texels
    ivec2 size;
    int lacks_alpha; // GL reads a missing alpha as 1, and CUDA as 0
};
using sampler2D = sampler<float>;
using usampler2D = sampler<uint>;

template <format F> INLINE ivec2 imageSize(image<F> target) { return target.size; }
template <class T> INLINE ivec2 textureSize(sampler<T> source, int) { return source.size; }

// Surfaces hold raw bytes, and x counts bytes. Outside the image, loads give 0 and stores vanish.
template <class Raw, format F> INLINE Raw load_raw(image<F> source, ivec2 at) {
    return surf2Dread<Raw>(source.surface, at.x * sizeof(Raw), at.y, cudaBoundaryModeZero);
}
template <class Raw, format F> INLINE void store_raw(image<F> target, ivec2 at, Raw raw) {
    surf2Dwrite(raw, target.surface, at.x * sizeof(Raw), at.y, cudaBoundaryModeZero);
}

template <format F> INLINE auto imageLoad(image<F> source, ivec2 at) {
    if constexpr (F == rgba32f) {
        float4 raw = load_raw<float4>(source, at);
        return vec4(raw.x, raw.y, raw.z, raw.w);
    } else if constexpr (F == rgba16f) {
        uint2 raw = load_raw<uint2>(source, at);
        return vec4(unpackHalf2x16(raw.x), unpackHalf2x16(raw.y));
    } else if constexpr (F == rgba8) {
        return unpackUnorm4x8(load_raw<uint>(source, at));
    } else if constexpr (F == r32f) {
        return vec4(load_raw<float>(source, at), 0, 0, 1);
    } else {
        return uvec4(load_raw<uint>(source, at), 0, 0, 1);
    }
}

template <format F> INLINE void imageStore(image<F> target, ivec2 at, decltype(imageLoad(target, at)) v) {
    if constexpr (F == rgba32f) {
        store_raw(target, at, make_float4(v.x, v.y, v.z, v.w));
    } else if constexpr (F == rgba16f) {
        store_raw(target, at, make_uint2(packHalf2x16(vec2(v.x, v.y)), packHalf2x16(vec2(v.z, v.w))));
    } else if constexpr (F == rgba8) {
        store_raw(target, at, packUnorm4x8(v));
    } else {
        store_raw(target, at, v.x);
    }
}

template <class T> INLINE vec<T, 4> texelFetch(sampler<T> source, ivec2 at, int) {
    vec<T, 4> v;
    if constexpr (widens<T, float>) {
        asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
            : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(source.exact), "r"(at.x), "r"(at.y));
    } else {
        asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
            : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(source.exact), "r"(at.x), "r"(at.y));
    }
    if (source.lacks_alpha) v.w = 1;
    return v;
}

INLINE vec4 textureLod(sampler2D source, vec2 at, float) { // images have one level
    float4 texel = tex2D<float4>(source.filtered, at.x, at.y);
    return vec4(texel.x, texel.y, texel.z, source.lacks_alpha ? 1.0f : texel.w);
}
INLINE vec4 texture(sampler2D source, vec2 at) { return textureLod(source, at, 0.0f); }

// ---- Threads, shared memory and atomics

#define gl_LocalInvocationID uvec3(threadIdx.x, threadIdx.y, threadIdx.z)
#define gl_WorkGroupID uvec3(blockIdx.x, blockIdx.y, blockIdx.z)
#define gl_NumWorkGroups uvec3(gridDim.x, gridDim.y, gridDim.z)
#define gl_WorkGroupSize uvec3(gl_GroupX, gl_GroupY, gl_GroupZ)
#define gl_GlobalInvocationID (gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID)
#define gl_LocalInvocationIndex (threadIdx.x + gl_GroupX * (threadIdx.y + gl_GroupY * threadIdx.z))

// One object for each `Site`, which tells declarations of the same type apart.
template <class T, int Site> INLINE T& shared_object() {
    __shared__ T object;
    return object;
}

INLINE void barrier() { __syncthreads(); }
INLINE void memoryBarrier() { __threadfence(); }
INLINE void memoryBarrierBuffer() { __threadfence(); }
INLINE void memoryBarrierShared() { __threadfence_block(); }
INLINE void groupMemoryBarrier() { __threadfence_block(); }

#define ATOMIC(name, cuda_name) \
    template <class T, class... A> INLINE T name(T& memory, A... values) { \
        return ::cuda_name(&memory, T(values)...); \
    }
ATOMIC(atomicAdd, atomicAdd) ATOMIC(atomicMin, atomicMin) ATOMIC(atomicMax, atomicMax)
ATOMIC(atomicAnd, atomicAnd) ATOMIC(atomicOr, atomicOr) ATOMIC(atomicXor, atomicXor)
ATOMIC(atomicExchange, atomicExch) ATOMIC(atomicCompSwap, atomicCAS)

// ---- Subgroups are warps. All 32 threads must make each call.

#define HAS_SUBGROUPS 1
#define gl_SubgroupSize 32u
#define gl_SubgroupID (gl_LocalInvocationIndex / 32u)
#define gl_SubgroupInvocationID (gl_LocalInvocationIndex % 32u)

FUNCTION(subgroupShuffle, (auto x, uint lane), __shfl_sync(~0u, x, lane))
FUNCTION(subgroupShuffleXor, (auto x, uint mask), __shfl_xor_sync(~0u, x, mask))
FUNCTION(subgroupShuffleUp, (auto x, uint lanes), __shfl_up_sync(~0u, x, lanes))
FUNCTION(subgroupShuffleDown, (auto x, uint lanes), __shfl_down_sync(~0u, x, lanes))
FUNCTION(subgroupBroadcastFirst, (auto x), __shfl_sync(~0u, x, 0))
INLINE bool subgroupElect() { return gl_SubgroupInvocationID == 0; }
INLINE bool subgroupAny(bool vote) { return __any_sync(~0u, vote); }
INLINE bool subgroupAll(bool vote) { return __all_sync(~0u, vote); }
INLINE uvec4 subgroupBallot(bool vote) { return uvec4(__ballot_sync(~0u, vote), 0, 0, 0); }

#define REDUCTION(name, combined) \
    template <class T> INLINE T name(T x) { \
        for (uint mask = 16; mask > 0; mask /= 2) { \
            T y = subgroupShuffleXor(x, mask); \
            x = combined; \
        } \
        return x; \
    }
REDUCTION(subgroupAdd, x + y) REDUCTION(subgroupMin, min(x, y)) REDUCTION(subgroupMax, max(x, y))

template <class T> INLINE T subgroupInclusiveAdd(T x) {
    for (uint lanes = 1; lanes < 32; lanes *= 2) {
        T before = subgroupShuffleUp(x, lanes);
        if (gl_SubgroupInvocationID >= lanes) x += before;
    }
    return x;
}
template <class T> INLINE T subgroupExclusiveAdd(T x) {
    T before = subgroupShuffleUp(subgroupInclusiveAdd(x), 1u);
    return subgroupElect() ? T(0) : before;
}

// Leave a shader free to use these names.
#undef EACH_OPERATOR
#undef UPDATE
#undef ALIASES
#undef BINARY
#undef UNARY
#undef FUNCTION
#undef ATOMIC
#undef REDUCTION
#undef INLINE

} // namespace glsl
