package progress

import "context"

// Silent returns a context whose stages report to nobody, for work that is part of a larger stage.
func Silent(ctx context.Context) context.Context {
	return context.WithValue(ctx, observersKey{}, []Observer(nil))
}
