package affected

import (
	"slices"

	"github.com/bazelbuild/buildtools/build"
)

// changedFixtureTests compares two versions of a BUILD file. If they differ only
// in calls of frozen_fixture_test, it returns the names of those. That is what
// adding a fixture changes, and such a call declares one target and nothing
// else. Any other statement might affect the whole package.
func changedFixtureTests(old, now []byte) (names []string, ok bool) {
	oldTests, oldRest, oldOK := splitBuildFile(old)
	nowTests, nowRest, nowOK := splitBuildFile(now)
	if !oldOK || !nowOK || !slices.Equal(oldRest, nowRest) {
		return nil, false
	}
	for name, call := range nowTests {
		if oldTests[name] != call {
			names = append(names, name)
		}
	}
	for name := range oldTests {
		if _, kept := nowTests[name]; !kept {
			names = append(names, name)
		}
	}
	return names, true
}

// splitBuildFile returns the text of each fixture's test by name, and of each other statement.
func splitBuildFile(content []byte) (tests map[string]string, rest []string, ok bool) {
	file, err := build.ParseBuild("BUILD", content)
	if err != nil {
		return nil, nil, false
	}
	tests = map[string]string{}
	for _, statement := range file.Stmt {
		if call, isCall := statement.(*build.CallExpr); isCall {
			if rule := build.NewRule(call); rule.Kind() == "frozen_fixture_test" && rule.ExplicitName() != "" {
				tests[rule.ExplicitName()] = build.FormatString(call)
				continue
			}
		}
		rest = append(rest, build.FormatString(statement))
	}
	return tests, rest, true
}
