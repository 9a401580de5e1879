package main

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDescribeBuild(t *testing.T) {
	const unfilled = "$Format"
	build := func(version string, settings ...debug.BuildSetting) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Version: version}, Settings: settings}
	}
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "abc"}
	for _, c := range []struct {
		reason, archived string
		info             *debug.BuildInfo
		want             string
	}{
		{"an archive of a release names it", "f00 v1.2.0", nil, "v1.2.0 (commit f00)"},
		{"an archive from before any release has no version", "f00 ", nil, "devel (commit f00)"},
		{"an old git leaves the name unfilled", "f00 %(describe)", nil, "devel (commit f00)"},
		{"the repository around an unpacked archive is not icecore's", "f00 v1.2.0", build("v9.0.0", commit), "v1.2.0 (commit f00)"},
		{"go install at a version records only that", unfilled, build("v1.2.0"), "v1.2.0"},
		{"a clone at a tag has both", unfilled, build("v1.2.0", commit), "v1.2.0 (commit abc)"},
		{"an edited clone says so", unfilled, build("(devel)", commit, debug.BuildSetting{Key: "vcs.modified", Value: "true"}), "devel (commit abc, modified)"},
		{"-buildvcs=false records nothing", unfilled, build("(devel)"), "devel (this build recorded no commit)"},
		{"nor does Bazel", unfilled, nil, "devel (this build recorded no commit)"},
	} {
		assert.Equal(t, c.want, describeBuild(c.archived, c.info), c.reason)
	}
}
