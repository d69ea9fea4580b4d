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

/**
 * The plugin's functions, and the service that holds all that groupgrade calls.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$functions = [
    'local_groupgrade_get_attempts' => [
        'classname' => \local_groupgrade\external\get_attempts::class,
        'description' => 'Returns some students\' attempts at a quiz, with their questions, responses and marks.',
        'type' => 'read',
        'capabilities' => 'local/groupgrade:actforgraders',
    ],
    'local_groupgrade_get_members' => [
        'classname' => \local_groupgrade\external\get_members::class,
        'description' => 'Returns a page of a course\'s active members.',
        'type' => 'read',
        'capabilities' => 'local/groupgrade:actforgraders',
    ],
    'local_groupgrade_get_rights' => [
        'classname' => \local_groupgrade\external\get_rights::class,
        'description' => 'Returns the quizzes and assignments that a person may grade in a course, and whose work.',
        'type' => 'read',
        'capabilities' => 'local/groupgrade:actforgraders',
    ],
    'local_groupgrade_get_token_expiry' => [
        'classname' => \local_groupgrade\external\get_token_expiry::class,
        'description' => 'Returns when the token of this request stops working.',
        'type' => 'read',
    ],
    'local_groupgrade_mark_attempts' => [
        'classname' => \local_groupgrade\external\mark_attempts::class,
        'description' => 'Marks and comments on quiz questions in a grader\'s name, unless they changed since they were read.',
        'type' => 'write',
        'capabilities' => 'local/groupgrade:actforgraders',
    ],
    'local_groupgrade_save_grade' => [
        'classname' => \local_groupgrade\external\save_grade::class,
        'description' => 'Saves an assignment\'s grade in a grader\'s name.',
        'type' => 'write',
        'capabilities' => 'local/groupgrade:actforgraders',
    ],
];

$services = [
    'groupgrade (plugin)' => [
        'shortname' => 'local_groupgrade',
        'enabled' => 1,
        'restrictedusers' => 1,
        'functions' => [
            ...array_keys($functions),
            'core_competency_get_scale_values',
            'core_course_get_course_module',
            'core_grading_get_definitions',
            'core_grading_get_gradingform_instances',
            'core_webservice_get_site_info',
            'gradereport_user_get_grade_items',
            'mod_assign_get_assignments',
            'mod_assign_get_grades',
            'mod_assign_get_submission_status',
            'mod_assign_get_submissions',
            'mod_assign_get_user_flags',
            'mod_assign_list_participants',
            'mod_quiz_get_quizzes_by_courses',
            'tool_mobile_call_external_functions',
        ],
    ],
];
