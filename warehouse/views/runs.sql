FROM run_history.run_states
