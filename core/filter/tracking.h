// Prediction and correction of the components: where exactly the robot is, within each.
#pragma once

#include "core/filter/update_context.h"

// Applies `update->step` to each component.
void predict_components(UpdateContext *update);

// Predicts each component, and corrects it by the whole perception. Where the perception shows the
// step to be wrong, it replaces `update->step` or makes `update->proposals`. The first entry
// remains the one whose motion the window follows.
Status correct_components(UpdateContext *update);
