# What the ONNX parser cannot take of the operators that it has. README.md beside this file describes the keys.
limits:
  # Types
  - limit: int16, uint16, uint32 and uint64 tensors
    when: uses('int16', 'uint16', 'uint32', 'uint64')
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    error: 'Unsupported ONNX data type: (U?INT16|UINT32|UINT64)'
    instead: Change those tensors to int32 or int64.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (uint32[2] a) => (b) {b = Add(a, a)}
  - limit: strings
    when: uses('string')
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    error: 'Unsupported ONNX data type: STRING'
    instead: Move the handling of text out of the model.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (string[2] a) => (b) {b = Identity(a)}
  - limit: sequences, maps and optional values
    when: uses('sequence', 'map', 'optional')
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    instead: &no_lists Use tensors in place of lists, such as Split for SplitToSequence and Concat for ConcatFromSequence.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (seq(float[2]) a) => (b) {b = Identity(a)}
  - limit: FP8 other than E4M3FN, uint4 and 2-bit types
    when: uses('float8e4m3fnuz', 'float8e5m2', 'float8e5m2fnuz', 'uint4', 'int2', 'uint2')
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    instead: &requantise Use the unquantised model, or quantise it again as symmetric INT8 in the Q/DQ form.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float8e5m2[2] a) => (b) {b = Cast<to=1>(a)}
    opset: 19
  - limit: float64 tensors
    when: uses('double')
    tensorrt: 7.0-7.2
    error: 'Unsupported ONNX data type: DOUBLE|unsupported datatype \(11\)'
    instead: Change those tensors to float32.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/docs/Changelog.md
    example: (double[2] a) => (b) {b = Add(a, a)}
  - limit: bfloat16 tensors
    when: uses('bfloat16')
    tensorrt: 7.0-8.6
    error: 'Unsupported ONNX data type: BFLOAT16|unsupported datatype \(16\)'
    instead: Export in float32 or float16.
    source: https://github.com/onnx/onnx-tensorrt/blob/9.0-GA/docs/Changelog.md
    example: (bfloat16[2] a) => (b) {b = Add(a, a)}
  - limit: FP8 tensors
    when: uses('float8e4m3fn')
    tensorrt: 7.0-8.6
    error: 'Unsupported ONNX data type: \S+ \(17\)|unsupported datatype \(17\)'
    instead: *requantise
    source: https://github.com/onnx/onnx-tensorrt/blob/9.0-GA/docs/Changelog.md
    example: (float[2] a) => (c) <float s = {1}, float8e4m3fn z = {0}> {b = QuantizeLinear(a, s, z) c = DequantizeLinear(b, s, z)}
    opset: 19
  - limit: INT4 tensors
    when: uses('int4')
    tensorrt: 7.0-9.3
    error: 'Unsupported ONNX data type: \S+ \(22\)|unsupported datatype \(22\)'
    instead: *requantise
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[2,2] a) => (c) <float s = {1}, int4[2,2] w = {17, 17}> {b = DequantizeLinear(w, s) c = MatMul(a, b)}
    opset: 21
  - limit: FP4 tensors
    when: uses('float4e2m1')
    tensorrt: 7.0-10.7
    error: 'Unsupported ONNX data type: \S+ \(23\)|unsupported datatype \(23\)'
    instead: *requantise
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
  - limit: uint8 inputs
    when: x[0].type == 'uint8' and x[0].is_input
    tensorrt: 7.0-8.4
    error: '^(?!.*\[Cast\b).*Unsupported ONNX data type: UINT8'
    instead: Make that input float32.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.5-GA/docs/Changelog.md
    example: (uint8[2] a) => (b) {b = Cast<to=1>(a)}
  - operators: >-
      Add ArgMax ArgMin Clip Concat DepthToSpace Div Einsum Expand Gather GatherElements GatherND Greater
      GreaterOrEqual Less LessOrEqual Max MaxPool Min Mod Mul Pad Resize ScatterElements ScatterND Slice
      SpaceToDepth Split Sub Tile TopK Transpose Trilu
    limit: uint8 data
    when: x[0].type == 'uint8' and not x[0].is_constant
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    instead: Cast uint8 to float32 first.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (uint8[2] a) => (b) {b = Concat<axis=0>(a, a)}
  - operators: Cast
    limit: uint8 anywhere but at the model's inputs and outputs
    when: to == 2 and not y[0].is_output
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    error: UINT8 types for intermediate tensors
    instead: Cast to int32 there.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2] a) => (c) {b = Cast<to=2>(a) c = Cast<to=1>(b)}
  - operators: Cast
    limit: a cast to uint8
    when: to == 2 and y[0].is_output
    tensorrt: 7.0-8.4
    source: https://github.com/onnx/onnx-tensorrt/blob/8.5-GA/docs/Changelog.md
    example: (float[2] a) => (b) {b = Cast<to=2>(a)}
  - operators: Cast
    limit: uint8 to or from anything but float32 and float16
    when: (to == 2 and x[0].type not in ['float', 'float16', 'double']) or (x[0].type == 'uint8' and not x[0].is_weight and to not in [1, 10, 11])
    tensorrt: 8.5-8.5
    error: importCast\b.{0,60}(newType|dtype) == DataType::kFLOAT \|\|
    source: https://github.com/onnx/onnx-tensorrt/blob/8.5-GA/builtin_op_importers.cpp
    example: (uint8[2] a) => (b) {b = Cast<to=6>(a)}
  - operators: ArgMax ArgMin TopK
    limit: integer data
    when: x[0].type in ['int32', 'int64']
    tensorrt: 7.0-8.5
    error: INT32 (ArgMin/ArgMax input|input for the TopK)|\[(ArgM(ax|in)|TopK)\b.*invalid input type of INT32|importTopK.*kINT32
    instead: &as_float Cast the data to float32 first.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.6-GA/docs/Changelog.md
    example: (int32[2,3] a) => (b) {b = ArgMax(a)}
  - operators: Gemm MatMul PRelu
    limit: integer data
    when: x[0].type in ['int32', 'int64']
    tensorrt: 7.1-
    tensorrt-rtx: 1.4-
    error: support INT32 inputs for (GEMM|MatMul)
    instead: *as_float
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (int32[2,2] a) => (b) {b = MatMul(a, a)}
  - operators: Pow
    limit: an integer base
    when: x[0].type in ['int32', 'int64']
    tensorrt: 7.1-10.11
    instead: *as_float
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (int32[2] a) => (b) {b = Pow(a, a)}
  - operators: Pow
    limit: an integer exponent
    when: x[1].type in ['int32', 'int64']
    tensorrt: 7.1-10.7
    instead: Cast the exponent to float32 first.
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[2] a, int32[2] e) => (b) {b = Pow(a, e)}
  - operators: ReduceMax ReduceMin
    limit: boolean data
    when: x[0].type == 'bool'
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    instead: Cast the data to int32 first.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (bool[2] a) => (b) {b = ReduceMax(a)}
  - operators: Clip
    limit: int8 data
    when: x[0].type == 'int8' and (not x[1].is_weight if x[1] else not x[2].is_weight)
    tensorrt: 8.2-
    tensorrt-rtx: 1.4-
    instead: *as_float
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (int8[2] a, int8 m) => (b) {b = Clip(a, m)}
  - operators: Cast CastLike
    limit: E8M0
    when: uses('float8e8m0')
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2] a) => (b) {b = Cast<to=24>(a)}
    opset: 24
  - operators: Relu
    limit: integer data
    when: x[0].type in ['int32', 'int64']
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    instead: *as_float
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/importerUtils.cpp
    example: (int32[2] a) => (b) {b = Relu(a)}
  - operators: Gather GatherElements GatherND
    limit: boolean data
    when: x[0].type == 'bool'
    tensorrt: 7.1-8.4
    error: BOOL input type for the Gather|importGather\b.{0,80}kBOOL
    instead: &as_int Cast the data to int32 first.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (bool[4] a, int64[2] i) => (b) {b = Gather(a, i)}
  - operators: Concat Slice Split Tile
    limit: boolean data
    when: x[0].type == 'bool'
    tensorrt: 7.1-7.2
    error: import(Concat|Slice|Split)\b.{0,100}kBOOL
    instead: *as_int
    source: https://github.com/onnx/onnx-tensorrt/blob/7.2.1/builtin_op_importers.cpp
    example: (bool[2] a) => (b) {b = Concat<axis=0>(a, a)}
  - operators: Where
    limit: boolean data
    when: x[1].type == 'bool'
    tensorrt: 7.1-8.4
    error: BOOL types for Where|x and y to have the same data type. BOOL is unsupported|importWhere\b.{0,120}kBOOL
    instead: *as_int
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (bool[2] a) => (b) {b = Where(a, a, a)}
  - operators: Resize Upsample
    limit: integer data
    when: x[0].type in ['int32', 'int64']
    tensorrt: 7.1-8.4
    tensorrt-rtx: 1.4-
    error: INT32 or BOOL input for the (Resize|Upsample)|import(Resize|Upsample)\b.{0,80}kINT32
    instead: *as_float
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (int32[1,1,2,2] a) => (b) <float[4] s = {1, 1, 2, 2}> {b = Resize(a, "", s)}
  - operators: Range
    limit: float bounds that are computed
    when: x[0].type == 'float' and not (x[0].is_weight and x[1].is_weight and x[2].is_weight)
    tensorrt: 7.0-8.2
    error: range operator with dynamic inputs, this version of TensorRT only supports INT32
    instead: Make the range of integers, and cast the result.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/docs/Changelog.md
    example: (float[2] a) => (c) <float o = {1}> {n = Size(a) e = Cast<to=1>(n) c = Range(o, e, o)}
  - operators: Range
    limit: half-precision bounds
    when: x[0].type in ['float16', 'bfloat16']
    tensorrt: 8.4-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: () => (float16[2] c) <float16 o = {15360}, float16 e = {16896}> {c = Range(o, e, o)}

  # Inputs that must be known when the model is parsed
  - operators: TopK
    limit: a K that is not an initializer
    when: not x[1].is_weight
    tensorrt: 7.0-8.5
    error: input K as an initializer|importTopK.{0,60}at\(1\).is_weights
    instead: &fold Make that input an initializer. If it is computed from constants, `polygraphy surgeon sanitize --fold-constants` does so.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.6-GA/docs/Changelog.md
    example: (float[4] a) => (float[2] v, int64[2] i) <int64[1] o = {1}> {k = Add(o, o) v, i = TopK(a, k)}
  - operators: TopK
    limit: a K above 3,840
    when: x[1].value[0] > 3840
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    stage: build
    error: K exceeds the maximum value allowed
    instead: Lower K.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[5000] a) => (v, i) <int64[1] k = {4000}> {v, i = TopK(a, k)}
  - operators: CumSum
    limit: an axis that is not an initializer
    when: not x[1].is_weight
    tensorrt: 8.0-10.7
    error: Axis input for CumSum must be an initializer
    instead: *fold
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[2,2] a) => (b) <int64 o = {0}> {k = Add(o, o) b = CumSum(a, k)}
  - operators: Squeeze Unsqueeze
    limit: axes that are not an initializer
    when: not x[1].is_weight
    tensorrt: 8.0-10.6
    error: queeze axes input must (be )?an initializer|Axes input for unsqueeze operation should be a constant
    instead: *fold
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[1,2] a) => (float[2] b) <int64[1] o = {0}> {k = Add(o, o) b = Squeeze(a, k)}
  - operators: OneHot
    limit: a depth that depends on the model's inputs
    when: not x[1].is_constant and x[1].type == 'float'
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (int64[2] a, float n) => (float[2,N] b) <float[2] v = {0, 1}> {b = OneHot(a, n, v)}
  - operators: CumSum OneHot
    limit: an axis or depth that is not a constant
    when: not x[1].is_constant and x[1].type != 'float'
    tensorrt: 8.0-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
  - operators: Squeeze Unsqueeze
    limit: axes that depend on the model's inputs
    when: not x[1].is_constant
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,2] a, int64[1] k) => (float[2] b) {b = Squeeze(a, k)}
  - operators: Squeeze Unsqueeze
    limit: axes as an input
    when: x[1]
    tensorrt: 7.0-7.2
    error: 'Attribute not found: axes'
    instead: 12
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/docs/Changelog.md
    example: (float[1,2] a) => (b) <int64[1] k = {0}> {b = Squeeze(a, k)}
  - operators: ReduceLogSum ReduceSum
    limit: axes that are not an initializer
    when: not x[1].is_weight
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    error: Axis input must be an initializer
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2,2] a) => (float[1,2] b) <int64[1] o = {0}> {k = Add(o, o) b = ReduceSum(a, k)}
  - operators: &reductions ReduceL1 ReduceL2 ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare
    limit: axes that are not an initializer
    when: not x[1].is_weight
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2,2] a) => (float[1,2] b) <int64[1] o = {0}> {k = Add(o, o) b = ReduceMax(a, k)}
  - operators: ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare
    limit: axes that depend on the model's inputs
    when: not x[1].is_constant and x[1].shape != [0]
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2,2] a, int64[1] k) => (float[1,2] b) {b = ReduceSum(a, k)}
  - operators: Slice
    limit: axes that are not an initializer
    when: not x[3].is_weight
    tensorrt: 7.0-10.2
    error: TensorRT does not support dynamic axes\.|axes\.(allV|v)aluesKnown
    instead: *fold
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[4] a) => (float[1] b) <int64[1] o = {0}, int64[1] e = {1}> {k = Add(o, o) b = Slice(a, o, e, k)}
  - operators: Split
    limit: sizes that are not an initializer
    when: not x[1].is_weight
    tensorrt: 8.0-8.0
    error: Split input 'split', if specified, must be an initializer
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/builtin_op_importers.cpp
    example: (float[4] a) => (float[2] b, float[2] c) <int64[2] o = {1, 1}> {k = Add(o, o) b, c = Split(a, k)}
  - operators: Resize Upsample
    limit: scales that are not an initializer
    when: not x[3] and not x[2 if opset >= 11 else 1].is_weight
    tensorrt: 7.0-8.2
    error: Resize scales must be an initializer|scales input must be an initializer|scales_input.is_weights
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.2-GA/builtin_op_importers.cpp
    example: (float[1,1,2,2] a) => (b) <float[4] o = {1, 1, 2, 2}> {s = Mul(o, o) b = Resize(a, "", s)}
  - operators: Pad
    limit: pads that are not an initializer
    when: not x[1].is_weight
    tensorrt: 7.1-8.0
    error: input pads is required to be an initializer|importPad.{0,60}at\([12]\).is_weights
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/builtin_op_importers.cpp
    example: (float[2] a) => (b) <int64[2] o = {1, 1}> {k = Add(o, o) b = Pad(a, k)}
  - operators: Pad
    limit: axes as an input
    when: x[3]
    tensorrt: 8.5-9.3
    instead: 17
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: (float[2,2] a) => (b) <int64[2] p = {1, 1}, int64[1] k = {1}> {b = Pad(a, p, "", k)}
  - operators: Pad
    limit: axes that are not an initializer
    when: not x[3].is_weight
    tensorrt: 10.0-10.3
    error: dynamic axes for pad
    instead: *fold
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[2,2] a) => (b) <int64[2] p = {1, 1}, int64[1] o = {0}> {k = Add(o, o) b = Pad(a, p, "", k)}
  - operators: Clip
    limit: bounds that are not initializers
    when: (x[1] and not x[1].is_weight) or not x[2].is_weight
    tensorrt: 7.0-8.0
    error: Clip (min|max) value must be an initializer
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/builtin_op_importers.cpp
    example: (float[2] a, float m) => (b) {b = Clip(a, m)}
  - operators: Conv ConvTranspose
    limit: a bias that is not an initializer
    when: not x[2].is_weight
    tensorrt: 8.0-8.4
    error: bias tensor is required to be an initializer for the (Conv|Deconvolution) operator|importConv.{0,60}at\(2\).is_weights
    instead: Add the bias with an Add node.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (float[1,1,2,2] a, float[1] c) => (b) <float[1,1,1,1] w = {1}> {b = Conv(a, w, c)}
  - operators: ConvTranspose
    limit: weights that are not an initializer
    when: not x[1].is_weight
    tensorrt: 7.0-7.2
    error: importConvTranspose.{0,60}at\(1\).is_weights
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/docs/Changelog.md
    example: (float[1,1,2,2] a, float[1,1,1,1] w) => (b) {b = ConvTranspose(a, w)}
  - operators: InstanceNormalization
    limit: a scale or bias that is not an initializer
    when: not (x[1].is_weight and x[2].is_weight)
    # The wheel of 8.6.0 was seen to run ONNX's test of it, unlike the source that was published for it.
    tensorrt: 7.0-8.5 8.6.1-9.3
    error: scale tensor is required to be an initializer|importInstanceNormalization.{0,60}at\([12]\).is_weights
    instead: *fold
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[1,2,2,2] a, float[2] s) => (b) {b = InstanceNormalization(a, s, s)}
  - operators: NonMaxSuppression
    limit: thresholds that are not initializers
    when: x[2:5] | select | rejectattr('is_weight') | list
    tensorrt: 8.0-8.4
    error: (max_output_boxes_per_class|iou_threshold|score_threshold) input is required to be an initializer
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (float[1,4,4] a, float[1,1,4] s, float[1] t) => (b) <int64[1] n = {2}> {b = NonMaxSuppression(a, s, n, t)}
  - operators: If
    limit: a condition that is not an initializer
    when: not x[0].is_weight
    tensorrt: 7.1-7.2
    error: If condition must be a initializer
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7.2.1/builtin_op_importers.cpp
    example: (bool c, float[2] a) => (b) {b = If<then_branch = t () => (float[2] u) {u = Abs(a)}, else_branch = e () => (float[2] v) {v = Neg(a)}>(c)}
  - operators: Dropout
    limit: training mode
    when: not x[2].is_weight or not x[2].is_zero
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    error: training_mode input as an initializer|Dropout operator in training mode
    instead: &eval Export the model in evaluation mode.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2] a, float r, bool t) => (b) {b = Dropout(a, r, t)}
  - operators: STFT
    limit: a frame step or window that is not an initializer
    when: not x[1].is_weight or not x[2].is_weight
    tensorrt: 10.5-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,16,1] a) => (b) <int64 s = {2}, float[4] o = {1, 1, 1, 1}> {w = Add(o, o) b = STFT(a, s, w)}
  - operators: Resize Upsample
    limit: scales that are an input of the model
    when: not x[3] and x[2 if opset >= 11 else 1].is_input
    tensorrt: 8.4-
    tensorrt-rtx: 1.4-
    read_to: "8.6"
    instead: Make the scales an initializer, or give the sizes as integers.
    source: https://github.com/NVIDIA/TensorRT/blob/8.5.1/include/NvInfer.h
    example: (float[1,1,2,2] a, float[4] s) => (b) {b = Resize(a, "", s)}
  - operators: Range
    limit: float bounds that are inputs of the model
    when: x[0].type == 'float' and (x[0].is_input or x[1].is_input or x[2].is_input)
    tensorrt: 8.4-
    tensorrt-rtx: 1.4-
    read_to: "8.6"
    instead: Make the range of integers, and cast the result.
    source: https://github.com/NVIDIA/TensorRT/blob/8.5.1/include/NvInfer.h
    example: (float e) => (c) <float o = {1}> {c = Range(o, e, o)}

  # Attributes, ranks and outputs
  - operators: AveragePool LpPool MaxPool
    limit: dilations
    when: dilations | max > 1
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    error: does not support dilations other than 1
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,1,4,4] a) => (b) {b = MaxPool<kernel_shape=[2,2], dilations=[2,2]>(a)}
  - operators: MaxPool
    limit: the indices output
    when: y[1]
    tensorrt: 7.1-
    tensorrt-rtx: 1.4-
    error: indices output in MaxPool
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,1,4,4] a) => (b, i) {b, i = MaxPool<kernel_shape=[2,2]>(a)}
  - operators: LayerNormalization
    limit: the mean and deviation outputs
    when: y[1] or y[2]
    tensorrt: 8.6-
    tensorrt-rtx: 1.4-
    instead: Remove those outputs, which only training uses.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2,2] a, float[2] s) => (b, m) {b, m = LayerNormalization(a, s, s)}
  - operators: BatchNormalization
    limit: training mode
    when: training_mode
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    read_to: "10.6"
    error: training_mode == 1 in BatchNormalization
    instead: *eval
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpCheckers.cpp
    example: (float[1,2,2] a, float[2] s) => (b, m, v) {b, m, v = BatchNormalization<training_mode=1>(a, s, s, s, s)}
  - operators: InstanceNormalization
    limit: dynamic shapes
    when: -1 in x[0].shape
    tensorrt: 7.0-7.1
    error: InstanceNormalization does not support dynamic inputs
    instead: &static Export with fixed shapes.
    source: https://github.com/onnx/onnx-tensorrt/blob/7.1/builtin_op_importers.cpp
    example: (float[N,2,2,2] a) => (b) <float[2] s = {1, 1}> {b = InstanceNormalization(a, s, s)}
  - operators: InstanceNormalization
    limit: 5-D data
    when: x[0].shape | length == 5
    tensorrt: 7.0-7.2
    error: InstanceNormalization on 3D or 4D tensors
    source: https://github.com/onnx/onnx-tensorrt/blob/7.2.1/builtin_op_importers.cpp
    example: (float[1,2,2,2,2] a) => (b) <float[2] s = {1, 1}> {b = InstanceNormalization(a, s, s)}
  - operators: EyeLike
    limit: dynamic shapes
    when: -1 in x[0].shape
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    error: Eyelike does not work for dynamically shaped
    instead: *static
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[N,2] a) => (b) {b = EyeLike(a)}
  - operators: GatherElements
    limit: dynamic shapes
    when: -1 in x[0].shape
    tensorrt: 8.0-8.0
    error: GatherElements on dynamic shapes
    instead: *static
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/builtin_op_importers.cpp
    example: (float[N] a, int64[2] i) => (b) {b = GatherElements(a, i)}
  - operators: ReverseSequence
    limit: a dynamic batch
    when: x[0].shape[batch_axis | default(1)] == -1
    tensorrt: 8.0-8.5
    error: dynamic ReverseSequence lengths
    instead: *static
    source: https://github.com/onnx/onnx-tensorrt/blob/8.6-GA/docs/Changelog.md
    example: (float[2,N] a, int64[N] n) => (b) {b = ReverseSequence(a, n)}
  - operators: Squeeze
    limit: dynamic shapes with no axes
    when: axes is undefined and not x[1] and -1 in x[0].shape
    tensorrt: 8.0-10.16
    tensorrt-rtx: 1.4-1.6
    read_to: "10.1"
    error: Cannot infer squeeze dimensions from a dynamic shape
    instead: Name the axis, as in `squeeze(1)`.
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[N,1] a) => (float[N] b) {b = Squeeze(a)}
  - operators: Trilu
    limit: more than 3 dimensions
    when: x[0].shape | length > 3
    tensorrt: 8.5-8.6.0
    error: Trilu input must have 2 or 3 input dimensions
    source: https://github.com/onnx/onnx-tensorrt/blob/8.6-GA/docs/Changelog.md
    example: (float[1,1,2,2] a) => (b) {b = Trilu<upper=0>(a)}
  - operators: GridSample
    limit: 5-D data
    when: x[0].shape | length == 5
    tensorrt: 8.5-11.1
    tensorrt-rtx: 1.4-1.5
    error: addGridSample.*nbDims == 4
    source: https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.2.1.html
    example: (float[1,1,2,2,2] a, float[1,2,2,2,3] g) => (b) {b = GridSample(a, g)}
    opset: 20
  - operators: DeformConv
    limit: 5-D data
    when: x[0].shape | length == 5
    tensorrt: 10.1-
    error: DeformConv on 3D, or 4D tensors
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
  - operators: Attention
    limit: inputs that are not 4-D
    when: x[0].shape | length != 4
    tensorrt: 10.14-
    instead: 22
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,2,8] a) => (b) {b = Attention<q_num_heads=2, kv_num_heads=2>(a, a, a)}
    opset: 23
  - operators: Attention
    limit: a key-value cache, or further outputs
    when: x[4:6] | select | list or y[1:] | select | list
    tensorrt: 10.14-
    tensorrt-rtx: 1.4-
    instead: 22
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,2,2,8] a) => (b, k, v) {b, k, v = Attention(a, a, a, "", a, a)}
    opset: 23
  - operators: Attention
    limit: softcap
    when: softcap
    tensorrt: 10.14-
    tensorrt-rtx: 1.4-
    instead: 22
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,2,2,8] a) => (b) {b = Attention<softcap=2.0>(a, a, a)}
    opset: 23
  - operators: Attention
    limit: a mask together with is_causal
    when: x[3] and is_causal
    tensorrt-rtx: 1.4-
    instead: 22
    example: (float[1,2,2,8] a, float[1,2,2,2] m) => (b) {b = Attention<is_causal=1>(a, a, a, m)}
    opset: 23
  - operators: Attention
    limit: keys and values of different sizes
    when: 0 < x[1].shape[-1] != x[2].shape[-1] > 0
    tensorrt-rtx: 1.4-
    instead: 22
    example: (float[1,2,2,8] a, float[1,2,2,4] v) => (b) {b = Attention(a, a, v)}
    opset: 23
  - operators: NonMaxSuppression
    limit: every use, as the builder cannot implement it
    when: "true"
    tensorrt-rtx: 1.4-
    stage: build
    instead: Move it out of the model.
    example: (float[1,4,4] a, float[1,1,4] s) => (b) <int64[1] n = {2}> {b = NonMaxSuppression(a, s, n)}
  - operators: NonZero
    limit: every use, as the builder cannot implement it
    when: "true"
    tensorrt-rtx: 1.4-
    stage: build
    example: (float[2] a) => (b) {b = NonZero(a)}
  - operators: CausalConvWithState
    limit: &no_plugin every use, for want of a plugin that the wheels lack
    when: "true"
    tensorrt-rtx: 1.4-
    example: (float[1,2,4] a, float[2,1,2] w) => (float[1,2,4] b, float[1,2,1] s) {b, s = CausalConvWithState(a, w)}
    opset: 27
  - operators: LinearAttention
    limit: *no_plugin
    when: "true"
    tensorrt-rtx: 1.4-
    example: (float[1,2,4] a) => (float[1,2,4] b, float[1,1,4,4] s) {b, s = LinearAttention<q_num_heads=1, kv_num_heads=1, update_rule="linear">(a, a, a)}
    opset: 27
  - operators: Gemm
    limit: inputs that are not 2-D
    when: x[0].shape | length != 2
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    error: GEMM must have 2D inputs
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2,2,2] a, float[2,2] w) => (float[2,2,2] b) {b = Gemm(a, w)}
  - operators: Mod
    limit: float data with fmod=0
    when: x[0].type in ['float', 'float16', 'bfloat16', 'double'] and not fmod | default(0)
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    error: The fmod attribute is set to 0
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2] a) => (b) {b = Mod(a, a)}
  - operators: Slice
    limit: fewer starts than dimensions, with no axes
    when: not x[3] and x[1].shape[0] < x[0].shape | length
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    instead: Give the node its axes.
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2,2] a) => (b) <int64[1] o = {0}, int64[1] e = {1}> {b = Slice(a, o, e)}
  - operators: ScatterElements
    limit: reduction
    when: reduction != 'none'
    tensorrt-rtx: 1.4-
    example: (float[4] a, int64[2] i, float[2] u) => (b) {b = ScatterElements<reduction="add">(a, i, u)}
  - operators: TensorScatter
    limit: circular mode
    when: mode == 'circular'
    tensorrt-rtx: 1.4-
    example: (float[1,1,4,2] a, float[1,1,1,2] u, int64[1] i) => (b) {b = TensorScatter<mode="circular">(a, u, i)}
    opset: 24
  - operators: TensorScatter
    limit: data that is not 4-D
    when: x[0].shape | length != 4
    tensorrt: 10.15-
    tensorrt-rtx: 1.4-
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,4,2] a, float[1,1,2] u, int64[1] i) => (b) {b = TensorScatter(a, u, i)}
    opset: 24
  - operators: Einsum
    limit: an ellipsis, or more than two inputs
    when: "'...' in equation or x[2]"
    tensorrt: 8.2-8.6
    instead: Write it with MatMul and Transpose.
    source: https://github.com/onnx/onnx-tensorrt/blob/9.0-GA/builtin_op_importers.cpp
    example: (float[2,2,2] a) => (b) {b = Einsum<equation="...ij,...jk->...ik">(a, a)}
  - operators: Einsum
    limit: capital letters in the equation
    when: equation != equation | lower
    tensorrt: 8.2-
    tensorrt-rtx: 1.4-
    read_to: "10.6"
    error: Invalid character\(s\) in Einsum equation
    instead: Write the equation in lower case.
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpCheckers.cpp
    example: (float[2,2] a) => (float[2,2] b) {b = Einsum<equation="IJ->JI">(a)}
  - operators: LpNormalization LpPool
    limit: a p other than 1 or 2
    when: p > 2
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    read_to: "10.6"
    error: Only L1 and L2 normalization are supported
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpCheckers.cpp
    example: (float[1,1,4,4] a) => (b) {b = LpPool<kernel_shape=[2,2], p=3>(a)}
  - operators: LSTM
    limit: input_forget
    when: input_forget
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    error: Coupled input/forget
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,1,1] a, float[1,4,1] w) => (b) {b = LSTM<hidden_size=1, input_forget=1>(a, w, w)}
  - operators: Scan
    limit: sequence lengths
    when: opset == 8 and x[0]
    tensorrt: 7.1-10.1
    read_to: "10.1"
    error: support sequence_lens input for this node
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
  - operators: Pad
    limit: edge and reflect modes
    when: mode in ['edge', 'reflect']
    tensorrt: 7.0-8.0
    error: mode == "constant" && value == 0
    source: https://github.com/onnx/onnx-tensorrt/blob/8.2-GA/docs/Changelog.md
    example: (float[4] a) => (b) <int64[2] p = {1, 1}> {b = Pad<mode="reflect">(a, p)}
  - operators: Pad
    limit: wrap mode
    when: mode == 'wrap'
    tensorrt: 7.0-9.3
    error: Unsupported pad mode
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[4] a) => (b) <int64[2] p = {1, 1}> {b = Pad<mode="wrap">(a, p)}
    opset: 19
  - operators: Resize
    limit: cubic interpolation
    when: mode == 'cubic'
    tensorrt: 7.0-8.4
    error: does not support cubic interpolation
    instead: Resize with linear interpolation.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (float[1,1,2,2] a) => (b) <float[4] s = {1, 1, 2, 2}> {b = Resize<mode="cubic">(a, "", s)}
  - operators: Resize
    limit: coordinate modes other than asymmetric
    when: opset >= 11 and coordinate_transformation_mode | default('') != 'asymmetric'
    tensorrt: 7.0-7.0
    error: only supports asymmetric resize
    source: https://github.com/onnx/onnx-tensorrt/blob/7.0/builtin_op_importers.cpp
    example: (float[1,1,2,2] a) => (b) <float[4] s = {1, 1, 2, 2}> {b = Resize(a, "", s)}
  - operators: Resize
    limit: nearest modes other than floor
    when: opset >= 11 and mode | default('nearest') == 'nearest' and nearest_mode | default('') != 'floor'
    tensorrt: 7.0-7.2
    error: only supports floor nearest_mode
    source: https://github.com/onnx/onnx-tensorrt/blob/8.0-GA/docs/Changelog.md
    example: (float[1,1,2,2] a) => (b) <float[4] s = {1, 1, 2, 2}> {b = Resize(a, "", s)}
  - operators: Resize
    limit: tf_crop_and_resize and half_pixel_symmetric
    when: coordinate_transformation_mode in ['tf_crop_and_resize', 'half_pixel_symmetric']
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,1,2,2] a) => (b) <float[4] s = {1, 1, 2, 2}> {b = Resize<coordinate_transformation_mode="half_pixel_symmetric">(a, "", s)}
    opset: 19
  - operators: Resize
    limit: antialias
    when: antialias
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    is_new: true
    error: Antialiasing is not supported
    instead: &no_antialias Export with antialias off, or resize before the model.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: &antialias (float[1,1,4,4] a) => (b) <float[4] s = {1, 1, 0.5, 0.5}> {b = Resize<mode="linear", antialias=1>(a, "", s)}
  - operators: Resize
    limit: keep_aspect_ratio_policy
    when: keep_aspect_ratio_policy != 'stretch'
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    error: as `keep_aspect_ratio_policy`
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: &aspect (float[2,4] a) => (b) <int64[2] s = {4, 4}> {b = Resize<keep_aspect_ratio_policy="not_larger">(a, "", "", s)}
  - operators: Resize
    limit: axes
    when: axes | length < x[0].shape | length
    tensorrt: 8.0-9.3
    instead: 17
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: (float[1,1,2,2] a) => (b) <float[2] s = {2, 2}> {b = Resize<axes=[2,3]>(a, "", s)}
  - operators: Resize
    limit: axes with scales that are not an initializer
    when: not x[2].is_weight and axes != range(x[0].shape | length) | list
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    instead: *fold
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[1,1,2,2] a) => (b) <float[2] o = {1, 1}> {s = Add(o, o) b = Resize<axes=[2,3]>(a, "", s)}
  - operators: ScatterND
    limit: reduction
    when: reduction != 'none'
    tensorrt: 10.0-
    tensorrt-rtx: 1.4-
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: &scatter (float[4] a, int64[2,1] i, float[2] u) => (b) {b = ScatterND<reduction="add">(a, i, u)}
  - operators: ScatterND
    limit: reduction="none" written out
    when: reduction == 'none'
    tensorrt: 10.0-10.8
    is_new: true
    instead: Remove the attribute, which is the default.
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[4] a, int64[2,1] i, float[2] u) => (b) {b = ScatterND<reduction="none">(a, i, u)}
  - operators: GroupNormalization
    limit: a scale for each channel, as in opset 21
    when: x[1].shape[0] > num_groups
    tensorrt: 8.6-10.8
    instead: 17
    source: https://github.com/NVIDIA/TensorRT/blob/v11.1/CHANGELOG.md
    example: (float[1,4,2,2] a, float[4] s) => (float[1,4,2,2] b) {b = GroupNormalization<num_groups=2>(a, s, s)}
    opset: 21

  # Quantisation
  - operators: DequantizeLinear QuantizeLinear
    limit: a zero point other than 0
    when: not x[2].is_zero
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    error: only supports symmetric quantization
    instead: *requantise
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2] a) => (c) <float s = {1}, int8 z = {3}> {b = QuantizeLinear(a, s, z) c = DequantizeLinear(b, s, z)}
  - operators: QuantizeLinear
    limit: a uint8 zero point that is not an initializer
    when: x[2].type == 'uint8' and not x[2].is_weight
    tensorrt: 8.5-10.1
    read_to: "10.1"
    instead: *requantise
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2] a, uint8 z) => (b) <float s = {1}> {b = QuantizeLinear(a, s, z)}
  - operators: DequantizeLinear
    limit: a uint8 input of the model
    when: x[0].type == 'uint8' and x[0].is_input
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    instead: *requantise
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (uint8[2] a) => (b) <float s = {1}, uint8 z = {0}> {b = DequantizeLinear(a, s, z)}
  - operators: DequantizeLinear
    limit: int32 data, such as a quantised bias
    when: x[0].type == 'int32'
    tensorrt: 8.0-
    tensorrt-rtx: 1.4-
    instead: Use the unquantised model, or quantise it again and leave the biases in float.
    source: https://github.com/onnx/onnx-tensorrt/blob/7c51a63/docs/operators.md
    example: (float[2] a) => (c) <float s = {1}, int32[2] w = {1, 2}, int32 z = {0}> {b = DequantizeLinear(w, s, z) c = Add(a, b)}
  - operators: DequantizeLinear QuantizeLinear
    limit: a missing zero point
    when: not x[2]
    tensorrt: 7.0-8.6
    error: requires 3 inputs for the (INT8 QuantizeLinear/)?DequantizeLinear
    instead: Give each Q/DQ node a zero point of 0.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.6-GA/builtin_op_importers.cpp
    example: (float[2] a) => (c) <float s = {1}, int8[2] w = {1, 2}> {b = DequantizeLinear(w, s) c = Add(a, b)}

  # Taken without an error, and computed as something else
  - operators: ScatterElements ScatterND
    limit: reduction
    effect: ignored
    when: reduction != 'none'
    tensorrt: 8.0-9.3
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: *scatter
  - operators: Resize
    limit: antialias
    effect: ignored
    when: antialias and mode in ['linear', 'cubic'] and not (x[2] and x[2].value | default([0]) | min | default(0) >= 1)
    tensorrt: 7.0-9.3
    instead: *no_antialias
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: *antialias
  - operators: Resize
    limit: keep_aspect_ratio_policy
    effect: ignored
    when: keep_aspect_ratio_policy != 'stretch'
    tensorrt: 7.0-9.3
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: *aspect
  - operators: *reductions
    limit: axes as an input, so that every axis is reduced
    effect: ignored
    when: 0 < x[1].shape[0] < x[0].shape | default([0] * 8) | length
    tensorrt: 7.0-9.3
    instead: 17
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: (float[2,2] a) => (b) <int64[1] k = {1}> {b = ReduceMean(a, k)}
  - operators: ReduceLogSum ReduceSum
    limit: axes as an input, so that every axis is reduced
    effect: ignored
    when: 0 < x[1].shape[0] < x[0].shape | default([0] * 8) | length
    tensorrt: 7.0-7.2
    instead: 12
    source: https://github.com/onnx/onnx-tensorrt/blob/7.2.1/builtin_op_importers.cpp
    example: (float[2,2] a) => (b) <int64[1] k = {1}> {b = ReduceSum(a, k)}
  - operators: Shape
    limit: start and end
    effect: ignored
    when: y[0].shape[0] < x[0].shape | length
    tensorrt: 7.0-9.3
    instead: 14
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: (float[2,3] a) => (b) {b = Shape<start=1>(a)}
  - operators: Split
    limit: a last part that is smaller
    effect: ignored
    when: x[0].shape[axis | default(0)] > 0 and x[0].shape[axis | default(0)] % num_outputs
    tensorrt: 7.0-9.3
    instead: 17
    source: https://github.com/onnx/onnx-tensorrt/blob/9.3/builtin_op_importers.cpp
    example: (float[5] a) => (b, c) {b, c = Split<num_outputs=2>(a)}
  - operators: TopK
    limit: largest=0
    effect: ignored
    when: largest == 0
    tensorrt: 7.0-8.4
    instead: Negate the data, and take the largest.
    source: https://github.com/onnx/onnx-tensorrt/blob/8.4-GA/builtin_op_importers.cpp
    example: (float[4] a) => (v, i) <int64[1] k = {2}> {v, i = TopK<largest=0>(a, k)}
  - operators: GRU LSTM RNN
    limit: layout=1
    effect: ignored
    when: layout
    tensorrt: 7.0-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    instead: Put the sequence axis first, with layout=0.
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2,2,1] a, float[1,1,1] w) => (b) {b = RNN<hidden_size=1, layout=1>(a, w, w)}
  - operators: Trilu
    limit: the default of upper, so that the lower triangle is kept
    effect: ignored
    when: upper is undefined
    tensorrt: 8.5-
    tensorrt-rtx: 1.4-
    read_to: "10.1"
    instead: Set upper=1 on the node.
    source: https://github.com/onnx/onnx-tensorrt/blob/10.1-GA/onnxOpImporters.cpp
    example: (float[2,2] a) => (b) {b = Trilu(a)}
  - operators: GridSample
    limit: the modes linear and cubic of opset 20, so that it samples the nearest
    effect: ignored
    when: mode in ['linear', 'cubic']
    tensorrt: 8.5-11.1
    tensorrt-rtx: 1.4-1.5
    read_to: "11.1"
    instead: 19
    source: https://github.com/onnx/onnx-tensorrt/pull/1060
    example: (float[1,1,2,2] a, float[1,2,2,2] g) => (b) {b = GridSample<mode="linear">(a, g)}
    opset: 20

# What to do about an operator that a release lacks. A number is an opset at which exporters write it with others.
instead:
  - operators: >-
      ConvInteger DynamicQuantizeLSTM DynamicQuantizeLinear DynamicQuantizeMatMul GatherBlockQuantized MatMulBnb4
      MatMulInteger MatMulIntegerToFloat MatMulNBits QAttention QGemm QLinearAdd QLinearAveragePool QLinearConcat
      QLinearConv QLinearGlobalAveragePool QLinearLeakyRelu QLinearMatMul QLinearMul QLinearSigmoid QLinearSoftmax
    instead: *requantise
  - operators: >-
      BiasGelu EmbedLayerNormalization FastGelu FusedConv FusedGemm FusedMatMul GroupQueryAttention MultiHeadAttention
      QuickGelu SimplifiedLayerNormalization SkipLayerNormalization SkipSimplifiedLayerNormalization
    instead: Use the model as it was before ONNX Runtime optimised it.
  - operators: ConcatFromSequence SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SequenceLength SequenceMap SplitToSequence
    instead: *no_lists
  - {operators: Celu GreaterOrEqual LessOrEqual, instead: 11}
  - {operators: HardSwish, instead: 13}
  - {operators: CastLike, instead: 14}
  - {operators: LayerNormalization, instead: 16}
  - {operators: GroupNormalization Mish, instead: 17}
  - {operators: Gelu, instead: 19}
  - {operators: Attention RMSNormalization RotaryEmbedding, instead: 22}
  - {operators: Swish, instead: 23}
