"""Well-known networks as ONNX models. Each takes `x` and gives `y`."""
from model_builder import Builder


def policy() -> bytes:
    net = Builder()
    x = net.input("x", ["rows", 64])
    x = net.node("Tanh", net.gemm(x, 64, 128))
    x = net.node("Tanh", net.gemm(x, 128, 128))
    return net.model({"y": net.gemm(x, 128, 8)})


def normalised_conv(net: Builder, x: str, before: int, after: int, size: int, stride: int = 1, groups: int = 1) -> str:
    return net.batch_norm(net.conv(x, before, after, size, stride, groups, bias=False), after)


def classifier(net: Builder, x: str, channels: int) -> bytes:
    return net.model({"y": net.gemm(net.node("Flatten", net.node("GlobalAveragePool", x)), channels, 1000)})


def resnet18() -> bytes:
    net = Builder()
    x = net.node("Relu", normalised_conv(net, net.input("x", [1, 3, 224, 224]), 3, 64, 7, 2))
    x = net.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    before = 64
    for after in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = after // before
        y = net.node("Relu", normalised_conv(net, x, before, after, 3, stride))
        y = normalised_conv(net, y, after, after, 3)
        shortcut = x if stride == 1 else normalised_conv(net, x, before, after, 1, stride)
        x, before = net.node("Relu", net.node("Add", y, shortcut)), after
    return classifier(net, x, before)


def mobilenet_v2() -> bytes:
    net = Builder()

    def relu6(x: str) -> str:
        return net.node("Clip", x, net.constant(0), net.constant(6))

    x, before = relu6(normalised_conv(net, net.input("x", [1, 3, 224, 224]), 3, 32, 3, 2)), 32
    stages = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))
    for expansion, after, blocks, first_stride in stages:
        for block in range(blocks):
            wide = before * expansion
            y = x if expansion == 1 else relu6(normalised_conv(net, x, before, wide, 1))
            y = relu6(normalised_conv(net, y, wide, wide, 3, 1 if block else first_stride, groups=wide))
            y = normalised_conv(net, y, wide, after, 1)
            x, before = net.node("Add", x, y) if block else y, after
    return classifier(net, relu6(normalised_conv(net, x, before, 1280, 1)), 1280)


def upscaler() -> bytes:
    """In the manner of ESPCN, on RGB."""
    net = Builder()
    x = net.node("Relu", net.conv(net.input("x", [1, 3, 270, 480]), 3, 64, 5))
    x = net.node("Relu", net.conv(x, 64, 32, 3))
    return net.model({"y": net.node("DepthToSpace", net.conv(x, 32, 12, 3), blocksize=2, mode="CRD")})


def encoder() -> bytes:
    net = Builder()
    x = net.input("x", [1, 128, 384])
    for _ in range(6):
        x = net.encoder_layer(x, 384, 12)
    return net.model({"y": x})
