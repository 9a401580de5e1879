"""icecore's commands, for `bazel run`."""

load(":decoder.bzl", "FrozenDecoderInfo")
load(":spec.bzl", "program_attr", "rlocation", "runner_providers")

visibility("//tools/rules/...")

def _impl(ctx):
    spec = {"command": ctx.attr.command or ctx.label.name, "icecore": rlocation(ctx, ctx.executable._icecore)}
    dependencies = [ctx.attr._icecore]
    if ctx.attr.decoder:
        spec["decoder"] = ctx.attr.decoder[FrozenDecoderInfo].spec
        dependencies.append(ctx.attr.decoder)
    return runner_providers(ctx, spec, dependencies = dependencies)

frozen_command = rule(
    doc = "Runs a command of icecore on this package's corpus in the source tree.",
    implementation = _impl,
    executable = True,
    attrs = {
        "command": attr.string(doc = "The command, such as add, accept or verify. The default is the target's name."),
        "decoder": attr.label(doc = "The frozen_decoder, for a command that runs one.", providers = [FrozenDecoderInfo]),
        "_icecore": program_attr("//tools/cmd/icecore"),
        "_runner": program_attr("//tools/rules/cmd/launch"),
    },
)
