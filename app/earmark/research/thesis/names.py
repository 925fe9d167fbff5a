"""What the report calls each run and each FM."""

NAMES = {
    "abs-greedy": "Abs Greedy",
    "max-entropy": "Max Entropy",
    "published-rule": "Max Entropy, boldness 1",
    "crm": "CRM",
    "crm-on-ear-fm": "CRM, on EAR's FM",
    "ear": "EAR",
    "earmark": "Earmark",
    "without-ent": "−s_ent",
    "without-pre": "−s_pre",
    "without-his": "−s_his",
    "without-len": "−s_len",
    "without-update": "−update",
    "without-cold-start": "−cold start",
    "fm": "FM",
    "fm+a": "FM+A",
    "fm+a+mt": "FM+A+MT",
}
WALK_NAMES = {
    "ear": "EAR",
    "no-answers": "+ “no” answers remove items",
    "opening": "+ the opening's likelihood",
    "calibrated-fm": "+ the calibrated FM",
    "policy": "+ the policy, on a belief",
    "earmark": "+ the online step (Earmark)",
}
AUC_NAMES = {"items": "all items", "candidates": "candidates", "attributes": "attributes"}
