"""The decoder that a corpus's tests share."""

load(":spec.bzl", "rlocation")

visibility("//tools/rules/...")

FrozenDecoderInfo = provider(
    doc = "A decoder and its settings.",
    fields = {"spec": "the decoder's part of a runner's spec"},
)

# Each is a key of [decoder] in corpus.toml, which gives its meaning and default.
_DECODER = {
    "crash_patterns": attr.string_list(),
    "env": attr.string_dict(),
    "ignore": attr.string_list(),
    "jobs": attr.int(),
    "max_output": attr.string(),
    "messages": attr.string(),
    "protocol": attr.string(),
    "refusal_exit_codes": attr.int_list(),
    "run": attr.string_list(default = ["{bin}", "{}"]),
    "start_timeout": attr.string(),
    "timeout_": attr.string(),  # Bazel keeps the plain name for tests
    "values": attr.string(),
}

# Each is a key of [roundtrip], after the prefix.
_ROUNDTRIP = {
    "roundtrip_compare": attr.string(),
    "roundtrip_ignore": attr.string_list(),
    "roundtrip_run": attr.string_list(),
}

def _table(header, values):
    # JSON spells strings, numbers and lists as TOML does.
    return "[%s]\n" % header + "".join(["%s = %s\n" % (json.encode(key), json.encode(values[key])) for key in values])

def _values(ctx, names):
    return {
        name.removeprefix("roundtrip_").removesuffix("_"): getattr(ctx.attr, name)
        for name in names
        if name != "env" and (getattr(ctx.attr, name) or name in ctx.attr.empty)
    }

def _frozen_decoder_impl(ctx):
    settings = _table("decoder", _values(ctx, _DECODER)) + _table("decoder.env", ctx.attr.env)
    if ctx.attr.roundtrip_run:
        settings += _table("roundtrip", _values(ctx, _ROUNDTRIP))

    dependencies = ctx.attr.srcs + ctx.attr.data
    files = ctx.files.srcs + ctx.files.data
    spec = {"settings": settings, "data": [rlocation(ctx, file) for file in files]}
    if ctx.attr.binary:
        spec["bin"] = rlocation(ctx, ctx.executable.binary)
        dependencies = dependencies + [ctx.attr.binary]
        files = files + [ctx.executable.binary]
    elif "{bin}" in settings:
        fail("the decoder's command names {bin}, so it needs a binary")

    runfiles = ctx.runfiles(files).merge_all([target[DefaultInfo].default_runfiles for target in dependencies])
    return [DefaultInfo(runfiles = runfiles), FrozenDecoderInfo(spec = spec)]

_frozen_decoder = rule(
    implementation = _frozen_decoder_impl,
    attrs = _DECODER | _ROUNDTRIP | {
        "binary": attr.label(executable = True, cfg = "target", allow_files = True),
        "data": attr.label_list(allow_files = True),
        "empty": attr.string_list(doc = "The lists that are set to [], which turns their default off."),
        "srcs": attr.label_list(allow_files = True),
    },
    provides = [FrozenDecoderInfo],
)

def frozen_decoder(name, binary = None, srcs = [], data = [], **settings):
    """Declares a corpus's decoder.

    Args:
      name: the target's name.
      binary: any executable target. It is `{bin}`, and has its runfiles.
      srcs: files that the commands name by path, such as a script. Commands start in
        the corpus folder, and find each where it lies in the source tree.
      data: more such files. Gazelle leaves this list to people.
      **settings: the keys of [decoder] but for `build`, those of [roundtrip] with
        the prefix `roundtrip_`, and the attributes that all rules have.
    """
    _frozen_decoder(
        name = name,
        binary = binary,
        srcs = srcs,
        data = data,
        timeout_ = settings.pop("timeout", None),
        empty = [key for key in ["crash_patterns", "refusal_exit_codes"] if settings.get(key) == []],
        **settings
    )
