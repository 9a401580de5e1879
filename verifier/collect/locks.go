package collect

import (
	"context"
	"maps"
	"slices"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/verifier/release"
)

// screenLocks returns an error if the corpus would refuse one of a package's lock files. That must
// be known before any file of the release is frozen, since it could not be installed alike again.
func (r *Releases) screenLocks(build *release.Build) error {
	locks := build.Locks()
	for _, name := range slices.Sorted(maps.Keys(locks)) {
		if file := manifest.LockedFile(build.Name, name); !r.corpus.Has(file) {
			if err := r.editor.Store.Screen(file, locks[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// openScreened returns the build of a release whose lock files pass [Releases.screenLocks]. It must be closed.
func (r *Releases) openScreened(ctx context.Context, rel release.Release) (*release.Build, error) {
	build, err := r.builds(ctx).Build(ctx, rel)
	if err != nil {
		return nil, err
	}
	if err := r.screenLocks(build); err != nil {
		build.Close()
		return nil, err
	}
	return build, nil
}

// keepLocks stores the lock files of a release that is a package, once the corpus declares it.
func (r *Releases) keepLocks(ctx context.Context, name string, opts freeze.Options) error {
	settings := r.corpus.Settings
	lacks := func(lock string) bool { return !r.corpus.Has(manifest.LockedFile(name, lock)) }
	if opts.DryRun || settings.Releases[name].Package == "" || settings.Packages == nil ||
		!slices.ContainsFunc(settings.Packages.Lock, lacks) {
		return nil
	}
	build, err := r.builds(ctx).Build(ctx, r.builder.Resolve(ctx, name))
	if err != nil {
		return err
	}
	defer build.Close()
	return r.editor.AddLocks(name, build.Locks())
}
