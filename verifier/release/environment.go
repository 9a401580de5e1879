package release

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/icecore-dev/icecore/corpus/manifest"
)

// This file is the first rule: a release has an environment of its own.

// toolVariables say where the system, the toolchains and the registries are. A release inherits them.
var toolVariables = strings.Fields(`
	HOME USER LOGNAME XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERNAME USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*
	DEVELOPER_DIR SDKROOT JAVA_HOME GRADLE_USER_HOME DOTNET_ROOT NUGET_PACKAGES
	GOROOT GOPATH GOCACHE GOMODCACHE GOENV GOTOOLCHAIN GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE
	CARGO_HOME CARGO_REGISTRIES_*_INDEX RUSTUP_HOME RUSTUP_TOOLCHAIN
	NPM_CONFIG_*REGISTRY NPM_CONFIG_CACHE NPM_CONFIG_USERCONFIG YARN_*REGISTRY* COREPACK_*
	PIP_*INDEX* PIP_FIND_LINKS PIP_CONFIG_FILE PIP_CACHE_DIR UV_*INDEX UV_*INDEX_URL UV_CACHE_DIR
	CONDARC CONDA_PKGS_DIRS MAMBA_ROOT_PREFIX
	PYENV_ROOT PYENV_VERSION RBENV_ROOT NVM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR`)

// accessVariables are the proxies, certificates and credentials for the registries. A release
// inherits them too. They cannot change a build, so they are not part of its key.
var accessVariables = strings.Fields(`
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_*PROXY
	SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS
	NPM_CONFIG_CAFILE PIP_CERT PIP_TRUSTED_HOST CARGO_HTTP_* CONDA_SSL_VERIFY MAMBA_SSL_VERIFY
	SSH_AUTH_SOCK NETRC GOAUTH NODE_AUTH_TOKEN NPM_TOKEN CARGO_REGISTRIES_*_TOKEN`)

// inherited returns the NAME=VALUE pairs of icecore's environment whose names match a pattern, in order.
func inherited(patterns []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(strings.ToUpper(pattern), name)
			return matches
		})
	})
}

// toolEnvironment returns the inherited variables that a build may depend on.
func (b *Builder) toolEnvironment() []string {
	return append(inherited(toolVariables), "PATH="+joinList(b.searchPath()))
}

// searchPath returns the folders of PATH that a release inherits.
func (b *Builder) searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || b.isTodays(dir)
	})
}

func joinList(parts []string) string { return strings.Join(parts, string(filepath.ListSeparator)) }

// isTodays reports whether an absolute path leads into the working tree, and not to a virtual environment there.
func (b *Builder) isTodays(name string) bool {
	return filepath.IsAbs(name) && b.inWorkingTree(name) && !inVirtualEnvironment(name)
}

// isSearchPath reports whether a variable has a name such as CLASSPATH or PERL5LIB.
func isSearchPath(name string) bool {
	return strings.HasSuffix(name, "PATH") || strings.HasSuffix(name, "LIB")
}

// statedEnvironment returns the variables of pass_env and env. A path into the working tree is redirected
// to the release if it is part of a search path, a folder, or a file that git does not ignore. One with {today} is not.
func (b *Builder) statedEnvironment(d manifest.Decoder) map[string]string {
	env := map[string]string{}
	for _, variable := range inherited(d.PassEnv) {
		if name, value, _ := strings.Cut(variable, "="); !strings.EqualFold(name, "PATH") && name != "PWD" {
			env[name] = value
		}
	}
	maps.Copy(env, d.Env)
	for name, value := range env {
		parts := filepath.SplitList(value)
		for i, part := range parts {
			below, _ := filepath.Rel(b.root, resolved(part))
			info, err := os.Stat(part)
			if b.isTodays(part) && (isSearchPath(name) || err == nil && info.IsDir() || slices.Contains(b.today, filepath.ToSlash(below))) {
				parts[i] = filepath.Join("{src}", below)
				env[name] = joinList(parts)
			}
		}
	}
	if b.sharesCargoTarget(env["CARGO_TARGET_DIR"]) {
		env["CARGO_TARGET_DIR"] = "{dir}/cargo-target"
	}
	return env
}

// goPathLink is for a working tree below GOPATH, where a release without modules would import today's packages.
// It returns the path of the link by which [ownGoPath] leads to the release instead, or "".
func (b *Builder) goPathLink() string {
	for _, dir := range usersGoPath() {
		if below, err := filepath.Rel(resolved(filepath.Join(dir, "src")), b.root); err == nil && filepath.IsLocal(below) {
			return path.Join(".go/src", filepath.ToSlash(below))
		}
	}
	return ""
}

func usersGoPath() []string {
	home, _ := os.UserHomeDir()
	return filepath.SplitList(cmp.Or(os.Getenv("GOPATH"), filepath.Join(home, "go")))
}

// ownGoPath returns the variables that put a folder of the release first on GOPATH.
func ownGoPath(work string) []string {
	return []string{
		"GOPATH=" + joinList(append([]string{filepath.Join(work, ".go")}, usersGoPath()...)),
		"GOMODCACHE=" + cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(usersGoPath()[0], "pkg/mod")),
	}
}

// sharesCargoTarget reports whether a release would build into the folder of today's build. Cargo goes
// by time stamps, so today's check would then run the release, and no control run could undo that.
func (b *Builder) sharesCargoTarget(stated string) bool {
	home, _ := os.UserHomeDir()
	settings, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "config.toml"))
	own, _ := os.ReadFile(filepath.Join(b.root, ".cargo", "config.toml"))
	var project struct {
		Build struct {
			Target string `toml:"target-dir"`
		}
	}
	_ = toml.Unmarshal(own, &project) // Cargo reports an error.
	return filepath.IsAbs(cmp.Or(stated, project.Build.Target)) ||
		stated == "" && bytes.Contains(settings, []byte("target-dir"))
}

func (b *Builder) inWorkingTree(name string) bool { return inside(b.root, resolved(name)) }

// resolved returns an absolute path without symlinks, as far as it exists.
func resolved(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	} else if dir := filepath.Dir(name); dir != name {
		return filepath.Join(resolved(dir), filepath.Base(name))
	}
	return name
}

// inVirtualEnvironment reports whether a folder is an environment of Python's or conda's, or is directly in one.
func inVirtualEnvironment(dir string) bool {
	return slices.ContainsFunc([]string{"pyvenv.cfg", "../pyvenv.cfg", "conda-meta", "../conda-meta"}, func(name string) bool {
		return exists(filepath.Join(dir, name))
	})
}
