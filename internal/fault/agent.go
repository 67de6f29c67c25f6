package fault

// The codes of runs that a model drives, and of their replays.
const (
	CostLimit     Code = "cost_limit"
	ModelFailed   Code = "model_failed"
	NeedsApproval Code = "needs_approval"
	NoModel       Code = "no_model"
	NoProgress    Code = "no_progress"
	StepLimit     Code = "step_limit"
	StepMisfit    Code = "step_misfit"
	TimeLimit     Code = "time_limit"
	TokenLimit    Code = "token_limit"
	Unconfirmed   Code = "unconfirmed"
)
