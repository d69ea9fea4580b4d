<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_groupgrade;

use cm_info;
use core\session\manager as session;
use core_external\external_api;
use moodle_exception;

/**
 * What a member of staff may grade, and acting with her rights.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class grader {
    /** @var string[] By kind of activity, the capability to grade it. */
    private const CAPABILITIES = ['assign' => 'mod/assign:grade', 'quiz' => 'mod/quiz:grade'];

    /**
     * Whether this is a quiz or an assignment that the person may open and grade, in a course that she is enrolled in.
     *
     * @param cm_info $cm
     * @param int $userid
     * @return bool
     */
    public static function may_grade(cm_info $cm, int $userid): bool {
        return isset(self::CAPABILITIES[$cm->modname])
            && is_enrolled($cm->context, $userid, self::CAPABILITIES[$cm->modname], true)
            && get_fast_modinfo($cm->course, $userid)->get_cm($cm->id)->uservisible;
    }

    /**
     * Checks that the caller may act for graders here.
     *
     * @param \context $context
     */
    public static function require_caller(\context $context): void {
        external_api::validate_context($context);
        require_capability('local/groupgrade:actforgraders', $context);
    }

    /**
     * Does something as another user, so that Moodle checks her rights, and names her in its records and logs.
     *
     * @param int $userid
     * @param callable $action
     * @return mixed What the action returns.
     */
    public static function act_as(int $userid, callable $action): mixed {
        global $USER;

        $caller = $USER;
        session::set_user(\core_user::get_user($userid, '*', MUST_EXIST));
        try {
            return $action();
        } finally {
            session::set_user($caller);
        }
    }

    /**
     * Does something in an activity as one of its graders, and refuses anyone else.
     *
     * @param cm_info $cm
     * @param int $graderid
     * @param callable $action
     * @return mixed What the action returns.
     */
    public static function act_in(cm_info $cm, int $graderid, callable $action): mixed {
        self::require_caller($cm->context);
        $grader = \core_user::get_user($graderid, '*', MUST_EXIST);
        if ($grader->suspended || !self::may_grade($cm, $graderid)) {
            throw new moodle_exception('maynotgrade', 'local_groupgrade');
        }
        return self::act_as($graderid, $action);
    }

    /**
     * Whom separate groups let the current user grade.
     *
     * @param cm_info $cm
     * @return int[]|null Null for everyone.
     */
    public static function group_mates(cm_info $cm): ?array {
        if (groups_get_activity_groupmode($cm) != SEPARATEGROUPS || has_capability('moodle/site:accessallgroups', $cm->context)) {
            return null;
        }
        $groups = groups_get_activity_allowed_groups($cm);
        return $groups ? array_keys(get_enrolled_users($cm->context, '', array_keys($groups), 'u.id', 'u.id')) : [];
    }

    /**
     * Whom marker allocation lets the current user grade.
     *
     * @param cm_info $cm
     * @return int[]|null Null for everyone.
     */
    public static function allocated(cm_info $cm): ?array {
        global $CFG;

        if ($cm->modname !== 'assign' || has_capability('mod/assign:manageallocations', $cm->context)) {
            return null;
        }
        require_once($CFG->dirroot . '/mod/assign/locallib.php');
        $assign = new \assign($cm->context, $cm, $cm->get_course());
        if (!$assign->get_instance()->markingworkflow || !$assign->get_instance()->markingallocation) {
            return null;
        }
        // Where allocations are stored differs between versions, but this list always follows them.
        return array_keys($assign->list_participants(0, true));
    }

    /**
     * Those of these students whom the current user may grade.
     *
     * @param cm_info $cm
     * @param int[] $userids
     * @return int[]
     */
    public static function within_reach(cm_info $cm, array $userids): array {
        return array_intersect($userids, self::group_mates($cm) ?? $userids, self::allocated($cm) ?? $userids);
    }
}
